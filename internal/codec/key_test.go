package codec

import (
	"bytes"
	"cmp"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type desc[T any] struct {
	Value T `faro:"desc"`
}

type pair[K, V any] struct {
	Key   K
	Value V
}

// compare is the natural order of two addressable values, written without any encoding.
func compare(a, b reflect.Value) int {
	switch t := a.Type(); {
	case t == timeType:
		return a.Interface().(time.Time).Compare(b.Interface().(time.Time))
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(-b.Float(), -a.Float()) // which moves NaN from first to last
	case t.Kind() == reflect.Bool:
		rank := map[bool]int{true: 1}
		return rank[a.Bool()] - rank[b.Bool()]
	case t.Kind() == reflect.String:
		return strings.Compare(a.String(), b.String())
	case t.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if order := compare(field(a, i), field(b, i)); order != 0 && t.Field(i).Tag != "" {
				return -order
			} else if order != 0 {
				return order
			}
		}
		return 0
	}
	for i := range min(a.Len(), b.Len()) {
		if order := compare(a.Index(i), b.Index(i)); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.Len(), b.Len())
}

func checkKeyPair[K any](t *testing.T, a, b K) {
	t.Helper()
	c := must(KeyOf[K]())
	order := func(a, b K) int { return compare(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem()) }
	want := order(a, b)
	x, y := c.Append(nil, a), c.Append(nil, b)
	if bytes.Compare(x, y) != want || bytes.Compare(c.AppendLast(nil, a), c.AppendLast(nil, b)) != want {
		t.Fatalf("the encodings of %#v and %#v do not compare as %d", a, b, want)
	}
	if want != 0 && bytes.HasPrefix(x, y) {
		t.Fatalf("the encoding of %#v starts with that of %#v", a, b)
	}
	if want == 0 && c.Hash(a) != c.Hash(b) {
		t.Fatalf("%#v and %#v are equal, but their hashes differ", a, b)
	}

	const head, tail = "\x00head", "\x00\xfftail"
	src, last := append(c.Append([]byte(head), a), tail...), c.AppendLast([]byte(head), a)
	first, rest := c.Decode(src[len(head):])
	for _, got := range []K{first, c.DecodeLast(last[len(head):])} {
		if order(got, a) != 0 || !c.Lossy && !reflect.DeepEqual(got, a) || string(rest) != tail {
			t.Fatalf("%#v decoded as %#v, leaving %q", a, got, rest)
		}
		scribble(reflect.ValueOf(&got).Elem())
	}
	if string(src) != head+string(x)+tail || string(last) != head+string(c.AppendLast(nil, a)) {
		t.Fatalf("changing the decoded %#v changed its source", a)
	}
}

func checkKeys[K any](t *testing.T) {
	t.Run(reflect.TypeFor[K]().String(), func(t *testing.T) {
		g := newGenerator()
		g.nans = true
		for range 500 {
			checkKeyPair(t, random[K](g), random[K](g))
			checkKeyPair(t, random[desc[K]](g), random[desc[K]](g))
		}
	})
}

func TestKeyOrder(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkKeys[bool], checkKeys[int8], checkKeys[small], checkKeys[int32], checkKeys[int], checkKeys[uint8],
		checkKeys[uint16], checkKeys[uint32], checkKeys[uint64], checkKeys[float32], checkKeys[float64],
		checkKeys[string], checkKeys[int64], checkKeys[word], checkKeys[[]byte], checkKeys[time.Time], checkKeys[struct{}], checkKeys[[2]byte],
		checkKeys[[3]string], checkKeys[click], checkKeys[pair[string, int8]], checkKeys[pair[[]byte, []byte]],
		checkKeys[pair[desc[string], string]], checkKeys[pair[string, struct{}]],
		checkKeys[pair[pair[bool, desc[float32]], [2]desc[time.Time]]],
	} {
		check(t)
	}
}

func FuzzKeyOrder(f *testing.F) {
	f.Add("a", "a\x00", 0.0, math.Inf(-1))
	f.Fuzz(func(t *testing.T, a, b string, x, y float64) {
		type key = pair[pair[string, float64], desc[string]]
		checkKeyPair(t, key{pair[string, float64]{a, x}, desc[string]{b}}, key{pair[string, float64]{b, y}, desc[string]{a}})
	})
}

func TestEqualInstantsAreOneKey(t *testing.T) {
	now := time.Now()
	checkKeyPair(t, now, now.In(time.FixedZone("east", 7200)))
	c := must(KeyOf[time.Time]())
	if got := c.DecodeLast(c.AppendLast(nil, now)); got != now.UTC() {
		t.Errorf("got %v, want %v", got, now.UTC())
	}
}

func TestLastStringIsBare(t *testing.T) {
	if got := must(KeyOf[pair[small, string]]()).AppendLast(nil, pair[small, string]{1, "a\x00"}); string(got) != "\x80\x01a\x00" {
		t.Errorf("got %q", got)
	}
}

func TestKeyFlags(t *testing.T) {
	if !must(KeyOf[word]()).IsString || must(KeyOf[desc[string]]()).IsString || must(KeyOf[blob]()).IsString {
		t.Error("IsString is wrong")
	}
	if must(KeyOf[click]()).Lossy || !must(KeyOf[[1]float32]()).Lossy || !must(KeyOf[time.Time]()).Lossy {
		t.Error("Lossy is wrong")
	}
}

func hashOf[K any](k K) int32 { return must(KeyOf[K]()).Hash(k) }

func TestHashesAreHadoops(t *testing.T) {
	for i, c := range []struct{ got, want int32 }{
		{hashOf(""), 1}, {hashOf("a"), 128}, {hashOf(word("hello")), 127791473}, {hashOf("é"), -1017},
		{hashOf([]byte("é")), -1017}, {hashOf(int32(-5)), -5}, {hashOf(int8(-5)), -5},
		{hashOf(int64(1<<32 + 5)), 5}, {hashOf(-1), -1}, {hashOf(uint16(65535)), 65535},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %d, want %d", i, c.got, c.want)
		}
	}
}

func TestOtherHashesAreFixedAndSpread(t *testing.T) {
	const xxh64OfNothing = 0xef46db3751d8e999
	if got := hashOf(struct{}{}); uint32(got) != xxh64OfNothing&math.MaxUint32 {
		t.Errorf("struct{} hashes to %#x", got)
	}
	var parts [16]int
	for i := range 16_000 {
		parts[hashOf(float64(i))&15]++
	}
	for part, n := range parts {
		if n < 850 || n > 1150 {
			t.Errorf("part %d got %d keys of 16,000", part, n)
		}
	}
}

func TestKeyRefusals(t *testing.T) {
	checkErrors(t, map[string]error{
		"cannot use []int as a key: it has no order": errorOf(KeyOf[[]int]()),
		"field Value[] (*int) has no order":          errorOf(KeyOf[pair[int, [2]*int]]()),
		"field Key (complex64)":                      errorOf(KeyOf[pair[complex64, int]]()),
		"cannot use netip.Addr as a key":             errorOf(KeyOf[netip.Addr]()),
	})
}

func checkKeyAllocs[K any](t *testing.T, k K) {
	t.Helper()
	c := must(KeyOf[K]())
	buf, src, last := make([]byte, 0, 2000), c.Append(nil, k), c.AppendLast(nil, k)
	noAllocs(t, reflect.TypeFor[K]().String(), func() {
		c.Append(buf, k)
		c.AppendLast(buf, k)
		c.Decode(src)
		c.DecodeLast(last)
		c.Hash(k)
	})
}

func TestKeyAllocations(t *testing.T) {
	checkKeyAllocs(t, word("word"))
	checkKeyAllocs(t, -7)
	checkKeyAllocs(t, uint8(7))
	if !raceEnabled { // which makes pools forget
		checkKeyAllocs(t, 1.5)
		checkKeyAllocs(t, desc[time.Time]{time.Now()})
		checkKeyAllocs(t, pair[string, click]{strings.Repeat("x", 1000), click{1, "page"}})
	}
}

func TestHasBelow(t *testing.T) {
	for n := range 26 {
		for _, filler := range []byte{14, 0x80, 0x8d, 0xff} {
			b := bytes.Repeat([]byte{filler}, n)
			if hasBelow(string(b), 14) {
				t.Errorf("found a low byte in %q", b)
			}
			for i := range b {
				if b[i] = 13; !hasBelow(string(b), 14) {
					t.Errorf("missed the low byte in %q", b)
				}
				b[i] = filler
			}
		}
	}
}
