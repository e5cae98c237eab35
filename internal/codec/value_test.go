package codec

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"
	"unique"
	"unsafe"
)

func checkRoundTrips[T any](t *testing.T) {
	t.Run(reflect.TypeFor[T]().String(), func(t *testing.T) {
		c, g := must(ValueOf[T]()), newGenerator()
		var reused T
		for range 200 {
			want := random[T](g)
			src := append(c.Append([]byte("head"), want), "tail"...)[len("head"):]
			original := bytes.Clone(src)

			got, rest := c.Decode(src)
			if !reflect.DeepEqual(got, want) || string(rest) != "tail" {
				t.Fatalf("Decode gave %#v and %q, want %#v", got, rest, want)
			}
			if rest := c.Refill(src, &reused); !reflect.DeepEqual(reused, want) || string(rest) != "tail" {
				t.Fatalf("Refill gave %#v and %q, want %#v", reused, rest, want)
			}
			if again := append(c.Append(nil, got), "tail"...); !bytes.Equal(again, src) {
				t.Fatalf("%#v has two encodings", want)
			}
			if scribble(reflect.ValueOf(&got).Elem()); !bytes.Equal(src, original) {
				t.Fatalf("changing the decoded %#v changed its source", want)
			}
		}
	})
}

func TestValueRoundTrips(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkRoundTrips[bool], checkRoundTrips[int8], checkRoundTrips[small], checkRoundTrips[int32],
		checkRoundTrips[int], checkRoundTrips[uint16], checkRoundTrips[uint64], checkRoundTrips[float32],
		checkRoundTrips[float64], checkRoundTrips[complex128], checkRoundTrips[word], checkRoundTrips[[]byte],
		checkRoundTrips[string], checkRoundTrips[int64], checkRoundTrips[blob], checkRoundTrips[struct{}], checkRoundTrips[[3]float32], checkRoundTrips[time.Time],
		checkRoundTrips[click], checkRoundTrips[*click], checkRoundTrips[[]click], checkRoundTrips[sql.NullString],
		checkRoundTrips[map[string]map[int][]byte], checkRoundTrips[nested], checkRoundTrips[tree],
		checkRoundTrips[*tree], checkRoundTrips[everything],
	} {
		check(t)
	}
}

func roundTrip[T any](v T) T {
	c := must(ValueOf[T]())
	v, _ = c.Decode(c.Append(nil, v))
	return v
}

func TestValuesAreCompact(t *testing.T) {
	if n := len(must(ValueOf[struct{}]()).Append(nil, struct{}{})); n != 0 {
		t.Errorf("struct{} takes %d bytes", n)
	}
	if got := must(ValueOf[click]()).Append(nil, click{-2, "ab"}); string(got) != "\x03\x02ab" {
		t.Errorf("click is %q", got)
	}
}

func TestTimeKeepsItsZone(t *testing.T) {
	zones := []*time.Location{
		time.UTC, time.Local, must(time.LoadLocation("Europe/Paris")),
		time.FixedZone("CET", 3600), time.FixedZone("", -12345),
	}
	for _, zone := range zones {
		want := time.Date(2020, 1, 2, 3, 4, 5, 6, zone)
		got := roundTrip(want)
		summer := func(t time.Time) string { return t.AddDate(0, 6, 0).String() }
		if got.String() != want.String() || summer(got) != summer(want) || got.Location().String() != zone.String() {
			t.Errorf("got %v (%v in summer), want %v (%v)", got, summer(got), want, summer(want))
		}
	}
	if got := roundTrip(time.Time{}); got != (time.Time{}) {
		t.Errorf("the zero time became %#v", got)
	}
}

func TestTimeInAZoneUnknownHere(t *testing.T) {
	want := time.Date(2020, 7, 1, 0, 0, 0, 0, must(time.LoadLocation("Europe/Paris")))
	for _, name := range []string{"Europe/Parix", "Asia/Kolkata"} { // absent, and with other rules
		got, _ := readTime(bytes.Replace(appendTime(nil, want), []byte("Europe/Paris"), []byte(name), 1))
		if got.Format(time.RFC3339) != want.Format(time.RFC3339) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

// greedy keeps the bytes it is given and adds to what it had, as careless unmarshallers do.
type greedy struct {
	parts [][]byte
	done  chan bool
}

var errEmpty = errors.New("empty")

func (g *greedy) MarshalBinary() ([]byte, error) {
	if len(g.parts) == 0 {
		return nil, errEmpty
	}
	return g.parts[0], nil
}

func (g *greedy) UnmarshalBinary(b []byte) error {
	if len(b) == 0 {
		return errEmpty
	}
	g.parts = append(g.parts, b)
	return nil
}

// overriding embeds a marshaller, but has methods of its own.
type overriding struct {
	netip.Addr
	notify func()
}

func (overriding) MarshalBinary() ([]byte, error) { return []byte{9, 9, 9, 9}, nil }

func (o *overriding) UnmarshalBinary(b []byte) error {
	o.notify = nil
	return o.Addr.UnmarshalBinary(b)
}

func TestSelfMarshallingValues(t *testing.T) {
	type stamped struct {
		time.Time
		N int
	}
	type counted struct {
		*big.Int
		N int
	}
	type all struct {
		Addr    netip.Addr
		Addrs   map[netip.Addr]int
		Int     big.Int
		Rat     *big.Rat
		URL     *url.URL
		Stamped stamped
		Counted counted
		Promote struct {
			netip.Addr
			Port int
		}
	}
	want := all{
		Addr:    netip.MustParseAddr("fe80::1%eth0"),
		Addrs:   map[netip.Addr]int{netip.MustParseAddr("192.0.2.1"): 1, {}: 2},
		Int:     *new(big.Int).Lsh(big.NewInt(-3), 2000),
		Rat:     big.NewRat(2, 3),
		URL:     must(url.Parse("https://example.com/a?b")),
		Stamped: stamped{time.Unix(5, 0).UTC(), 7},
		Counted: counted{big.NewInt(8), 9},
	}
	want.Promote.Addr, want.Promote.Port = want.Addr, 80
	if got := roundTrip(want); !reflect.DeepEqual(got, want) || got.Addr != want.Addr {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := roundTrip(overriding{}).String(); got != "9.9.9.9" {
		t.Errorf("own methods were passed over: got %s", got)
	}
}

// A loud is stored in capitals, though strings have a codec of their own.
type loud string

func (l loud) MarshalBinary() ([]byte, error) { return bytes.ToUpper([]byte(l)), nil }

func (l *loud) UnmarshalBinary(b []byte) error {
	*l = loud(b)
	return nil
}

func TestASelfMarshallingString(t *testing.T) {
	if got := roundTrip(loud("a")); got != "A" {
		t.Errorf("got %q", got)
	}
}

func TestCarelessUnmarshaller(t *testing.T) {
	c := must(ValueOf[greedy]())
	src := c.Append(nil, greedy{[][]byte{[]byte("a")}, make(chan bool)})
	var v greedy
	c.Refill(src, &v)
	v.parts[0][0] = 'z'
	c.Refill(src, &v)
	if got := fmt.Sprintf("%s", v.parts); got != "[a]" {
		t.Errorf("got %s", got)
	}
}

// failure returns the *Error with which f panics, or nil.
func failure(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(*Error)
		}
	}()
	f()
	return nil
}

func appendFailure[T any](v T) error {
	return failure(func() { must(ValueOf[T]()).Append(nil, v) })
}

func chain(n int) (head *tree) {
	for range n {
		head = &tree{left: head}
	}
	return head
}

// diamonds returns n nodes that unfold to a tree of 2^n.
func diamonds(n int, label string) (top *tree) {
	for range n {
		top = &tree{label: label, pair: [2]*tree{top, top}}
	}
	return top
}

func TestValueFailures(t *testing.T) {
	lasso := chain(100)
	lasso.left.left.left.left.left = lasso.left.left
	heavy := &tree{label: strings.Repeat("x", 1<<20)}
	heavy.pair = [2]*tree{heavy, heavy}
	viaMap := &tree{byName: map[string]*tree{"a": chain(2), "b": nil}}
	viaMap.byName["c"] = viaMap
	viaSlice := make(nested, 2)
	viaSlice[1] = viaSlice
	prefix := make(nested, 2)
	prefix[1] = prefix[:1] // the same address, but no cycle

	for name, c := range map[string]struct{ got, want error }{
		"lasso":        {appendFailure(lasso), errCycle},
		"heavy cycle":  {appendFailure(heavy), errCycle},
		"map cycle":    {appendFailure(viaMap), errCycle},
		"slice cycle":  {appendFailure(viaSlice), errCycle},
		"slice prefix": {appendFailure(prefix), nil},
		"deepest":      {appendFailure(chain(MaxDepth)), nil},
		"too deep":     {appendFailure(chain(MaxDepth + 1)), errTooDeep},
		"some sharing": {appendFailure(diamonds(8, "")), nil},
		"much sharing": {appendFailure(diamonds(64, heavy.label)), errTooLarge},
		"marshal":      {appendFailure(greedy{}), errEmpty},
		"unmarshal":    {failure(func() { roundTrip(greedy{parts: [][]byte{{}}}) }), errEmpty},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

// The outermost value lies on a stack that has to move several times during the descent.
func TestDeepValueOnAGrowingStack(t *testing.T) {
	want := pair[nested, string]{Value: "after the descent"}
	for range MaxDepth {
		want.Key = nested{want.Key}
	}
	c := must(ValueOf[pair[nested, string]]())
	var src []byte
	var got pair[nested, string]
	var fresh sync.WaitGroup
	fresh.Go(func() { src = c.Append(nil, want) })
	fresh.Wait()
	fresh.Go(func() { got, _ = c.Decode(src) })
	fresh.Wait()
	if !reflect.DeepEqual(got, want) {
		t.Error("the value changed")
	}
}

func errorOf[T any](_ T, err error) error { return err }

func checkErrors(t *testing.T, byText map[string]error) {
	t.Helper()
	for want, err := range byText {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValueRefusals(t *testing.T) {
	type inner struct{ Done chan int }
	checkErrors(t, map[string]error{
		"cannot use func() as a value: it is a func": errorOf(ValueOf[func()]()),
		"field Jobs[].Done (chan int) is a chan":     errorOf(ValueOf[struct{ Jobs []*inner }]()),
		"field Err (error) is an interface":          errorOf(ValueOf[struct{ Err error }]()),
		"element [key] (interface {})":               errorOf(ValueOf[map[any]int]()),
		"field P (unsafe.Pointer)":                   errorOf(ValueOf[struct{ P unsafe.Pointer }]()),
		"keep the zone's name":                       errorOf(ValueOf[struct{ In *time.Location }]()),
		"keep the handle's value":                    errorOf(ValueOf[unique.Handle[string]]()),
	})
}

// checkValueAllocs checks Append and Refill, and Decode too if v has nothing that must be fresh.
func checkValueAllocs[T any](t *testing.T, v T) {
	t.Helper()
	c, name := must(ValueOf[T]()), reflect.TypeFor[T]().String()
	buf, reused := c.Append(nil, v), new(T)
	src := bytes.Clone(buf)
	noAllocs(t, "Append of "+name, func() { c.Append(buf[:0], v) })
	noAllocs(t, "Refill of "+name, func() { c.Refill(src, reused) })
	if Isolator[T]() == nil {
		noAllocs(t, "Decode of "+name, func() { c.Decode(src) })
	}
}

func TestValueAllocations(t *testing.T) {
	checkValueAllocs(t, 1<<30)
	checkValueAllocs(t, uint32(7))
	checkValueAllocs(t, 1.5)
	checkValueAllocs(t, word("word"))
	checkValueAllocs(t, blob("blob"))
	checkValueAllocs(t, struct{}{})
	checkValueAllocs(t, click{1, "page"})
	checkValueAllocs(t, time.Now().UTC())
	checkValueAllocs(t, time.Now())
	checkValueAllocs(t, [][]string{{"a"}, {"b", "c"}})
	checkValueAllocs(t, &[]*click{{1, "a"}})
	checkValueAllocs(t, nested{{}, {{}}})
	if !raceEnabled { // which makes pools forget
		checkValueAllocs(t, map[string][]int{"a": {1}, "b": {2, 3}})
	}
}

func TestConcurrentUse(t *testing.T) {
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			g := newGenerator()
			for range 50 {
				if v := random[everything](g); !reflect.DeepEqual(roundTrip(v), v) {
					t.Errorf("%#v changed", v)
				}
			}
		})
	}
	wg.Wait()
}
