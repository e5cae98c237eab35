package keyfield

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func parse(t *testing.T, options, separator string) Specs {
	t.Helper()
	s, err := Parse(options, separator)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOrder(t *testing.T) {
	long := strings.Repeat("9", 254)
	// Each order lists keys from first to last; those joined by = tie.
	for options, order := range map[string]string{
		"-n":             "<-" + long + "99<-10<-9.5<-9<-.5<0=-0=0.00=abc=+5= 5<0.05<.5<1=1e3<1.5=1.50<7=007=7x<10<" + long + "<" + long + "0<" + long + "00",
		"-rn":            "10<9<-1<",
		"-r":             "b<ab<a\x01<a\x00\x00<a\x00<a<",
		"-k2":            "z=z:<z:a<a:a:b<a:b",
		"-k 2,2":         "z<z::z<a:a:z=b:a:a<a:b",
		"-k1,1 -k2,2nr":  "a:10<a:9<a<a\x00:99<ab:99",
		"-k2,2rn -k1,1":  "b:10<a:9<b:9<a<b",
		"-r -k1,1 -k2n":  "b:9<b:10<a:1",
		"-k1.2,1.3":      "z<zaa=yaab<a" + "b:<abb",
		"-k1.2,1.4":      "za:a=ya:ab<xa:b",
		"-k1.3,1.1 -k2":  "zzz:a<aaa:b",
		"-k2.1,9.1 -k1r": "b:a:a<a:a:a<z:a:b",
	} {
		s := parse(t, options, ":")
		var previous []byte
		for tie := range strings.SplitSeq(order, "<") {
			keys := strings.Split(tie, "=")
			first := s.AppendOrder(nil, keys[0])
			if bytes.Compare(previous, first) >= 0 {
				t.Errorf("%s: %q sorts too early", options, keys[0])
			}
			for _, key := range keys[1:] {
				if !bytes.Equal(s.AppendOrder(nil, key), first) {
					t.Errorf("%s: %q does not tie with %q", options, key, keys[0])
				}
			}
			previous = first
		}
	}
}

func TestNumbersSortByValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func() (s string) {
		for range 1 + random.IntN(3) {
			s += string("019"[random.IntN(3)])
		}
		return s
	}
	draw := func() (string, *big.Rat) {
		s := "-"[:random.IntN(2)] + digits() + "." + digits()
		value, _ := new(big.Rat).SetString(s)
		return s, value
	}
	s := parse(t, "-n", "\t")
	for range 5000 {
		a, x := draw()
		b, y := draw()
		// What follows an encoding must not affect its order.
		first, second := append(s.AppendOrder(nil, a), 0xff), append(s.AppendOrder(nil, b), 0xff)
		if got, want := bytes.Compare(first, second), x.Cmp(y); got != want {
			t.Fatalf("%s against %s: got %d, want %d", a, b, got, want)
		}
	}
}

func TestHash(t *testing.T) {
	for _, c := range []struct {
		options, separator, key string
		want                    int32
	}{
		{"-k1,2", "\t", "a\tb\tc", 93594},
		{"-k1,1 -k2,2", "\t", "a\tb\tc", 3105},
		{"-k1,1 -k7,7 -k2,2", "::", "a::b::c", 3105},
		{"-k1", "\t", "é", -61*31 - 87},
		{"-k1", "\t", "", 0},
		{"", "\t", "hello", 99162322},
		{"", "\t", "é", 233},
		{"", "\t", "😀", 0xd83d*31 + 0xde00},
		{"", "\t", "\xe2\x82a", 0xfffd*31 + 'a'},
		{"", "\t", "\xff\x80", 0xfffd * 32},
		{"", "\t", "\xed\xa0\x80", 0xfffd},
	} {
		if got := parse(t, c.options, c.separator).Hash(c.key); got != c.want {
			t.Errorf("%q of %q: got %d, want %d", c.options, c.key, got, c.want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, options := range []string{"-k", "-k0", "-k1.0", "-k1,2f", "-kn", "-u", "k1", "-k1,", "-k99999999999999999999"} {
		if _, err := Parse(options, "\t"); err == nil || !strings.Contains(err.Error(), options) {
			t.Errorf("%s: got error %v", options, err)
		}
	}
}
