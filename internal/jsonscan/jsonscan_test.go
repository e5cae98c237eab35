package jsonscan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
	"unicode/utf8"
)

type flat struct {
	S      string `json:"s,omitempty"`
	F      float64
	I      int8
	U      uint64
	B      bool
	Hidden []int `json:"-"`
}

var plain = []string{
	`{"s":"héllo, a longer text","f":-12.5e-1,"i":-128,"u":9007199254740993,"b":true}`,
	` { "S" : "" , "x" : [ 1 , {"a":null, "b":[]} , "\u00e9\"\\" ] , "F" : 0 , "b" : false } `,
	`{"s":"a","s":null,"i":1,"i":2,"hidden":{},"note":"late, but \"fine\""}`,
	`{"a rather long key":1,"u":10,"x":123456789.123456789,"f":1.5,"y":20.25}`,
	`{"a":-0.5,"b":true,"i":-1,"u":0,"x":1234567890123456,"y":123456789012345.1,"z":"0123456789abcdef"}`,
}

// agree holds the decoder to its one rule: what it takes, encoding/json reads the same.
func agree(t *testing.T, lines ...string) (taken int) {
	var got flat
	d := New(reflect.ValueOf(&got).Elem())
	for _, line := range lines {
		if got = (flat{}); !d.Decode(line) {
			continue
		}
		taken++
		var want flat
		if err := json.Unmarshal([]byte(line), &want); err != nil || !utf8.ValidString(line) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave %+v, want %+v (%v)", line, got, want, err)
		}
	}
	return taken
}

func TestPlainLinesAreTaken(t *testing.T) {
	if taken := agree(t, append(plain, plain[2], plain[0])...); taken != 7 {
		t.Errorf("took %d lines of 7", taken)
	}
}

func TestEditedLines(t *testing.T) {
	const alphabet = "\"\"\\,:{}[] -+.0019eEntu\x00\x1f!#\t\x80"
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for range 20_000 {
		original := plain[random.IntN(len(plain))]
		line := original
		for range 1 + random.IntN(2) {
			at, c := random.IntN(len(line)), random.IntN(len(alphabet))
			line = line[:at] + alphabet[c:c+random.IntN(2)] + line[at+random.IntN(2):]
		}
		lines = append(lines, original, line, original[:random.IntN(len(original))])
	}
	if taken := agree(t, lines...); taken < len(lines)*4/10 {
		t.Errorf("only %d lines were compared", taken)
	}
}

func FuzzDecode(f *testing.F) {
	for _, line := range plain {
		f.Add(plain[0], line)
	}
	f.Fuzz(func(t *testing.T, first, second string) { agree(t, first, second) })
}

type level int

func (*level) UnmarshalText([]byte) error { return nil }

func TestOtherTypesAreLeftToTheLibrary(t *testing.T) {
	for _, v := range []any{
		new(int), new(time.Time), new(struct{ flat }), new(struct{ P *int }), new(struct{ L level }),
		new(struct{ N json.Number }), new(struct{ Id, ID int }), //nolint:revive // the names differ in case alone
		new(struct {
			N int `json:",string"`
		}),
	} {
		if New(reflect.ValueOf(v).Elem()) != nil {
			t.Errorf("%T has a decoder", v)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, 1<<14)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"id":%d,"day":"2026-01-02","s":"%s","product":"%s","quantity":%d,"f":%.2f,"note":"delivered on time"}`,
			1_000_000+i, "North-east"[:3+random.IntN(7)], "marmalade"[:1+random.IntN(8)], random.IntN(20), 1000*random.Float64())
	}
	d := New(reflect.ValueOf(new(flat)).Elem())
	for i := 0; b.Loop(); i++ {
		if !d.Decode(lines[i%len(lines)]) {
			b.Fatal("not taken")
		}
	}
}
