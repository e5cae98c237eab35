package codec

import (
	"strings"
	"testing"
)

type basket struct {
	Items  []string
	Prices []float64
}

type summary struct {
	Region   string
	Count    int
	Min, Max float64
}

var (
	aClick  = click{1_700_000_000, "/products/1234"}
	aBasket = basket{[]string{"apple", "pear", "plum"}, []float64{1, 2, 3}}
)

// loop is b.Loop without its cost for each turn, which is as large as what is timed here.
func loop(b *testing.B, name string, f func()) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for range b.N {
			f()
		}
	})
}

func benchmarkValue[T any](b *testing.B, name string, v T) {
	c := must(ValueOf[T]())
	buf, reused := make([]byte, 0, 1024), new(T)
	src := c.Append(nil, v)
	src = append(src, make([]byte, 16)...) // records are seldom last in their block
	loop(b, name+"/Append", func() { c.Append(buf, v) })
	loop(b, name+"/Decode", func() { c.Decode(src) })
	loop(b, name+"/Refill", func() { c.Refill(src, reused) })
}

func BenchmarkValue(b *testing.B) {
	benchmarkValue(b, "int", 1)
	benchmarkValue(b, "float", 1.5)
	benchmarkValue(b, "string", aClick.Page)
	benchmarkValue(b, "click", aClick)
	benchmarkValue(b, "basket", aBasket)
	benchmarkValue(b, "map", map[string]int{"apple": 1, "pear": 2, "plum": 3})
}

func benchmarkKey[K any](b *testing.B, name string, k K) {
	c := must(KeyOf[K]())
	buf, src := make([]byte, 0, 1024), c.Append(nil, k)
	loop(b, name+"/Append", func() { c.Append(buf, k) })
	loop(b, name+"/Decode", func() { c.Decode(src) })
	loop(b, name+"/Hash", func() { c.Hash(k) })
}

func BenchmarkKey(b *testing.B) {
	benchmarkKey(b, "int", 1)
	benchmarkKey(b, "string", aClick.Page)
	benchmarkKey(b, "click", aClick)
}

func benchmarkText[T any](b *testing.B, name string, v T) {
	text, buf := must(textOf[T]()), make([]byte, 0, 1024)
	loop(b, name, func() { must(text(buf, v)) })
}

func BenchmarkText(b *testing.B) {
	benchmarkText(b, "line", strings.Repeat("x", 100))
	benchmarkText(b, "keyed line", pairOf(strings.Repeat("x", 100), struct{}{}))
	benchmarkText(b, "count", pairOf("word", 1234))
	benchmarkText(b, "summary", pairOf("Lisbon", summary{"north", 1234, -3.5, 17.25}))
	benchmarkText(b, "join", pairOf("user1234567", pairOf("Portugal", aClick.Page)))
}

func BenchmarkCopy(b *testing.B) {
	clone, isolate, size := Cloner[basket](), Isolator[basket](), Sizer[basket]()
	loop(b, "Clone", func() { clone(aBasket) })
	loop(b, "Isolate", func() { isolate(aBasket) })
	loop(b, "Size", func() { size(&aBasket) })
}
