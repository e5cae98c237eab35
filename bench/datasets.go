package main

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

var (
	weather      = dataset{name: "weather.txt", line: weatherLine}
	prose        = dataset{name: "prose.txt", line: proseLine}
	urls         = dataset{name: "urls.txt", line: urlLine}
	readings     = dataset{name: "readings.txt", line: readingLine}
	records      = dataset{name: "records.txt", line: recordLine}
	users        = dataset{name: "users.tsv", line: userLine}
	clicks       = dataset{name: "clicks.tsv", line: clickLine}
	salesCSV     = dataset{name: "sales.csv", line: saleCSVLine, header: "id,day,region,product,quantity,amount,note\n"}
	salesJSON    = dataset{name: "sales.jsonl", line: saleJSONLine}
	salesParquet = dataset{name: "sales.parquet", from: &salesCSV}
)

const usersPerGB = 4_700_000

// weatherLine makes an NCDC record from one of 120 years. One reading in 50 is
// missing, and one in 50 is of bad quality and higher than any true one.
func weatherLine(b []byte, g *generator) []byte {
	const template = "0029000000999990000010106004+60000+020000FM-12+000599999V0202701N015919999999" +
		"N0000001N9+00001+99999102001ADDGF108991999999999999999999"
	b = append(b, template...)
	r := b[len(b)-len(template):]
	year := 1901 + g.Uint64N(120)
	putDigits(r[4:10], g.Uint64())
	putDigits(r[15:19], year)
	r[92] = "01459"[g.IntN(5)]
	switch tenths := g.Int64N(int64(600+mix(year)%150)) - 300; g.IntN(50) {
	case 0:
		copy(r[87:], "+99999")
	case 1:
		putDigits(r[88:92], 600+g.Uint64N(300))
		r[92] = "2367"[g.IntN(4)]
	default:
		if tenths < 0 {
			r[87], tenths = '-', -tenths
		}
		putDigits(r[88:92], uint64(tenths))
	}
	return b
}

// proseLine makes 6 to 18 words. The word of rank r has a share of about 1/r.
func proseLine(b []byte, g *generator) []byte {
	logRanks := math.Log(float64(g.perGB(500_000) + 1))
	for range 6 + g.IntN(13) {
		b = append(appendWord(b, uint64(math.Exp(g.Float64()*logRanks))), ' ')
	}
	return b[:len(b)-1]
}

// urlLine draws evenly from so many URLs that over half of the lines are distinct.
func urlLine(b []byte, g *generator) []byte {
	id := g.Uint64N(g.perGB(20_500_000))
	h := mix(id)
	b = appendWord(append(b, "https://"...), 1+h%50_000)
	b = appendWord(append(b, ".com/"...), 1+h>>32%50_000)
	return strconv.AppendUint(append(b, '/'), id, 10)
}

// readingLine makes name;temperature for one of 10,000 stations.
func readingLine(b []byte, g *generator) []byte {
	station := 1 + g.Uint64N(10_000)
	h := mix(station)
	b = append(b, [...]string{"", "", "", "", "San ", "Port ", "São ", "Île de "}[h>>8%8]...)
	b = appendName(b, station)
	if h>>16%2 == 0 {
		b = appendName(append(b, ' '), 1+h>>32%200)
	}
	tenths := int64(h>>40%400) - 100 + int64(100*g.NormFloat64())
	b = append(b, ';')
	if tenths < 0 {
		b, tenths = append(b, '-'), -tenths
	}
	return append(strconv.AppendInt(b, tenths/10, 10), '.', '0'+byte(tenths%10))
}

// recordLine makes a record shaped like the Sort Benchmark's: ten random
// printable bytes, the row's number and some filler.
func recordLine(b []byte, g *generator) []byte {
	for range 10 {
		b = append(b, '!'+byte(g.IntN(94)))
	}
	b = append(b, "  00000000000000000000000000000000   "...)
	putDigits(b[len(b)-23:len(b)-3], g.row)
	for i, filler := 0, g.Uint64(); i < 13; i, filler = i+1, filler>>4 {
		c := "0123456789ABCDEF"[filler%16]
		b = append(b, c, c, c, c)
	}
	return b
}

// userLine makes user, name and country, once for each user and out of order.
func userLine(b []byte, g *generator) []byte {
	const prime = 2_654_435_761
	n := g.perGB(usersPerGB)
	if g.row == n {
		return b
	}
	b = strconv.AppendUint(append(b, 'u'), g.row*prime%n, 10)
	b = appendName(append(b, '\t'), 1+g.Uint64N(5000))
	b = appendName(append(b, ' '), 1+g.Uint64N(100_000))
	return appendName(append(b, '\t'), 1+g.Uint64N(200))
}

// clickLine makes user, time and page. A user's clicks lie within four hours,
// out of order. One user in a hundred is not in the users' file.
func clickLine(b []byte, g *generator) []byte {
	const hour, month = 3600, 30 * 24 * 3600
	user := g.Uint64N(g.perGB(usersPerGB * 101 / 100))
	b = strconv.AppendUint(append(b, 'u'), user, 10)
	b = strconv.AppendUint(append(b, '\t'), 1_700_000_000+mix(user)%month+g.Uint64N(4*hour), 10)
	b = appendWord(append(b, "\t/"...), 1+g.Uint64N(200))
	b = appendWord(append(b, '/'), 1+g.Uint64N(50_000))
	return append(b, ".html"...)
}

func saleCSVLine(b []byte, g *generator) []byte {
	return appendSale(b, g, "%d,2026-%02d-%02d,%s,%s,%d,%d.%02d,%s", `"late, but ""fine"""`)
}

func saleJSONLine(b []byte, g *generator) []byte {
	const layout = `{"id":%d,"day":"2026-%02d-%02d","region":"%s","product":"%s","quantity":%d,"amount":%d.%02d,"note":"%s"}`
	return appendSale(b, g, layout, `late, but \"fine\"`)
}

// appendSale makes a sale in one of 50 regions. One in 20 has the note that needs escapes.
func appendSale(b []byte, g *generator, layout, escaped string) []byte {
	note := "delivered on time"
	if g.IntN(20) == 0 {
		note = escaped
	}
	region, product := appendName(nil, 1000+g.Uint64N(50)), appendWord(nil, 1+g.Uint64N(20_000))
	return fmt.Appendf(b, layout, g.row, 1+g.IntN(12), 1+g.IntN(28), region, product, 1+g.IntN(20), g.IntN(1000), g.IntN(100), note)
}

// appendWord spells a rank above 0, the low ranks shortest. Each letter is a
// base-26 digit of the rank, shifted by a hash of the digits before it, so no
// two ranks have one spelling.
func appendWord(b []byte, rank uint64) []byte {
	n := uint64(bits.Len64(rank))
	length := (n+3)/4 + n/6 + mix(rank)%3
	for h := length; length > 0; length-- {
		h *= 0x9e3779b97f4a7c15
		digit := rank % 26
		b = append(b, 'a'+byte((digit+h>>40)%26))
		h, rank = h+digit, rank/26
	}
	return b
}

func appendName(b []byte, rank uint64) []byte {
	first := len(b)
	b = appendWord(b, rank)
	b[first] -= 'a' - 'A'
	return b
}

// putDigits fills field with the last decimal digits of n.
func putDigits(field []byte, n uint64) {
	for i := len(field) - 1; i >= 0; i, n = i-1, n/10 {
		field[i] = '0' + byte(n%10)
	}
}

// mix gives each number fixed bits that look random.
func mix(n uint64) uint64 {
	n *= 0x9e3779b97f4a7c15
	n = (n ^ n>>32) * 0x9e3779b97f4a7c15
	return n ^ n>>32
}
