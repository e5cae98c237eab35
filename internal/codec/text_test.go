package codec

import (
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
)

type rawText string

func textOf[T any]() (func([]byte, T) ([]byte, error), error) {
	return TextOf[T](reflect.TypeFor[rawText]())
}

func line[T any](v T) (string, error) {
	const earlier = "earlier\tline\n"
	b, err := must(textOf[T]())([]byte(earlier), v)
	return strings.TrimPrefix(string(b), earlier), err
}

func pairOf[K, V any](k K, v V) pair[K, V] { return pair[K, V]{k, v} }

// date overrides the String that it embeds, and inherits a MarshalText that must not win.
type date struct{ time.Time }

func (d date) String() string { return d.Format(time.DateOnly) }

type tagged[T any] struct {
	time.Duration
	tag T
}

func (t *tagged[T]) String() string { return "tagged " + t.Duration.String() }

type shout string

func (s shout) String() string { return "not this" }

func (s shout) MarshalText() ([]byte, error) {
	if s == "" {
		return nil, errEmpty
	}
	return []byte(strings.ToUpper(string(s))), nil
}

func TestText(t *testing.T) {
	noon := time.Date(2020, 1, 2, 12, 0, 0, 5e8, time.FixedZone("", 3600))
	type stamped struct {
		time.Time
		N int
	}
	for _, c := range []struct{ got, want string }{
		{must(line("a\tb")), "a\tb"},
		{must(line(blob("a\t\xff"))), "a\t\xff"},
		{must(line(rawText("a\nb"))), "a\nb"},
		{must(line(struct{}{})), ""},
		{must(line(pairOf("k", click{-5, "\x01,\x0b"}))), "k\t-5\t\x01,\x0b"},
		{must(line(pairOf("", ""))), "\t"},
		{must(line(pairOf("k", struct{}{}))), "k"},
		{must(line(pairOf(struct{}{}, uint8(200)))), "200"},
		{must(line(pairOf(true, rawText("a\tb")))), "true\ta\tb"},
		{must(line(pairOf([]int{1, -2}, [2]string{"a=", ""}))), "1,-2\ta=,"},
		{must(line(pairOf([]byte("a,b"), []string(nil)))), "a,b\t"},
		{must(line([]*int{nil, new(3)})), ",3"},
		{must(line(pairOf((*int)(nil), new("x")))), "\tx"},
		{must(line(pairOf((*click)(nil), &click{1, "p"}))), "\t\t1\tp"},
		{must(line(map[int]string{10: "a=b", 9: "c", -1: ""})), "-1=,9=c,10=a=b"},
		{must(line(map[string]struct{}{"b": {}, "a": {}})), "a,b"},
		{must(line(map[netip.Addr]int{netip.IPv6Loopback(): 1, netip.IPv4Unspecified(): 2})), "0.0.0.0=2,::1=1"},
		{must(line(stamped{noon, 7})), "2020-01-02T12:00:00.5+01:00\t7"},
		{must(line(pairOf(date{noon}, tagged[int]{time.Second, 1}))), "2020-01-02\ttagged 1s"},
		{must(line(pairOf(shout("a"), []time.Month{1, 2}))), "A\tJanuary,February"},
		{must(line(pairOf(*big.NewInt(-12), (*big.Int)(nil)))), "-12\t"},
		{must(line([]float64{14, 0.5, 1e21, 1e-7, math.NaN(), math.Inf(1), math.Inf(-1)})),
			"14,0.5,1e+21,1e-7,NaN,Infinity,-Infinity"},
		{must(line(pairOf(float32(0.1), 1+2i))), "0.1\t(1+2i)"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func checkLikeJSON[F float32 | float64](t *testing.T, f F) {
	t.Helper()
	if want, err := json.Marshal(f); err == nil && must(line(f)) != string(want) {
		t.Fatalf("got %s, want %s", must(line(f)), want)
	}
}

func TestFloatsAreWrittenLikeJSON(t *testing.T) {
	g := newGenerator()
	for range 5000 {
		f := pick(g, g.float(), math.Float64frombits(g.Uint64()), math.Pow10(g.IntN(60)-30), float64(int64(g.bits())))
		checkLikeJSON(t, f)
		checkLikeJSON(t, float32(f))
	}
}

func TestIntegersAreWrittenLikeStrconv(t *testing.T) {
	g := newGenerator()
	for i := range uint64(20_000) {
		for _, x := range []uint64{i, i * 1e4, g.bits(), uint64(math.Pow10(int(i%20))) - i/20} {
			if got, want := string(appendInt(appendUint(nil, x), int64(x))), strconv.FormatUint(x, 10)+strconv.FormatInt(int64(x), 10); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
	if got := must(line(pairOf(int64(math.MinInt64), int8(-128)))); got != "-9223372036854775808\t-128" {
		t.Errorf("got %q", got)
	}
}

func TestTextFaults(t *testing.T) {
	fault := func(written string, err error) error {
		if written != "" {
			t.Errorf("%q was written despite %v", written, err)
		}
		return err
	}
	checkErrors(t, map[string]error{
		`the record as text: "a\nb" holds a line feed`:                    fault(line("a\nb")),
		`"a\t\r" holds a carriage return`:                                 fault(line([]byte("a\t\r"))),
		`field Key as text: "a\tb" holds a tab`:                           fault(line(pairOf("a\tb", struct{}{}))),
		`field Value.Page of the record with key "k" as text: "\t" holds`: fault(line(pairOf("k", &click{1, "\t"}))),
		`field Value[] of the record with key "7" as text: "b,c" holds`:   fault(line(pairOf(7, []string{"a", "b,c"}))),
		`"a=b" holds an equals sign`:                                      fault(line(map[string]int{"a=b": 1, "c": 2})),
		`"A\nB" holds a line feed`:                                        fault(line(pairOf(1, shout("a\nb")))),
		`field Value of the record with key "1" as text: empty`:           fault(line(pairOf(1, shout("")))),
	})
	if err := fault(line(pairOf(strings.Repeat("k", 1e4), strings.Repeat("\t", 1e4)))); len(err.Error()) > 500 {
		t.Errorf("the message takes %d bytes", len(err.Error()))
	}
}

func TestTextRefusals(t *testing.T) {
	checkErrors(t, map[string]error{
		"field Value (func()) has no form as text":       errorOf(textOf[pair[int, func()]]()),
		"field Value[] (codec.click) has several fields": errorOf(textOf[pair[int, []click]]()),
		"element [] ([]int) is a list within a list":     errorOf(textOf[map[string][]int]()),
		"field left.left (*codec.tree) is recursive":     errorOf(textOf[tree]()),
		"element [] (codec.nested) is a list within":     errorOf(textOf[nested]()),
	})
}

func checkTextAllocs[T any](t *testing.T, v T) {
	t.Helper()
	text, buf := must(textOf[T]()), make([]byte, 0, 200)
	noAllocs(t, reflect.TypeFor[T]().String(), func() { must(text(buf, v)) })
}

func TestTextAllocations(t *testing.T) {
	checkTextAllocs(t, "line")
	checkTextAllocs(t, pairOf("word", 1234))
	checkTextAllocs(t, summary{"north", 1234, -3.5, 17.25})
	checkTextAllocs(t, pairOf(click{1, "page"}, []float64{0.5, 1e30}))
	checkTextAllocs(t, pairOf(time.Now(), new(5)))
	checkTextAllocs(t, pairOf(netip.IPv6Loopback(), time.May))
}
