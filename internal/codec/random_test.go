package codec

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
	"unsafe"
)

// A generator makes values from few enough choices that ties and shared prefixes are common.
type generator struct {
	*rand.Rand
	nans bool // reflect.DeepEqual cannot compare them
}

func newGenerator() generator { return generator{Rand: rand.New(rand.NewPCG(1, 2))} }

func random[T any](g generator) (v T) {
	g.fill(reflect.ValueOf(&v).Elem(), 4)
	return v
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) bits() uint64 {
	edge := uint64(1) << pick(g, 0, 7, 15, 31, 63)
	return pick(g, 0, edge, edge-1, -edge, g.Uint64()>>g.IntN(64), g.Uint64())
}

func (g generator) float() float64 {
	if g.nans && g.IntN(8) == 0 {
		return pick(g, math.NaN(), math.Float64frombits(0xfff8_0000_0000_0123))
	}
	return math.Copysign(pick(g, 0, 1, 5e-324, 1e-45, math.MaxFloat64, math.Inf(1), g.NormFloat64()), g.NormFloat64())
}

func (g generator) text() string {
	b := make([]byte, pick(g, 0, 1, 1, 2, 2, 3, g.IntN(20), g.IntN(200)))
	for i := range b {
		b[i] = pick[byte](g, 0, 1, 2, 'a', 'a', 'a', 0xfe, 0xff)
	}
	return string(b)
}

// field returns field i of the addressable v, settable even if it is unexported.
func field(v reflect.Value, i int) reflect.Value {
	return reflect.NewAt(v.Field(i).Type(), unsafe.Pointer(v.Field(i).UnsafeAddr())).Elem()
}

func (g generator) fill(v reflect.Value, depth int) {
	switch t := v.Type(); {
	case t == timeType:
		v.Set(reflect.ValueOf(time.Unix(pick(g, -1, 0, 1, g.Int64N(1<<40)-1<<39), pick(g, 0, 1, g.Int64N(1e9))).UTC()))
	case v.CanInt():
		v.SetInt(int64(g.bits()))
	case v.CanUint():
		v.SetUint(g.bits())
	case v.CanFloat():
		v.SetFloat(g.float())
	case v.CanComplex():
		v.SetComplex(complex(g.float(), g.float()))
	case t.Kind() == reflect.Bool:
		v.SetBool(g.IntN(2) == 0)
	case t.Kind() == reflect.String:
		v.SetString(g.text())
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if t.Field(i).Name != "_" {
				g.fill(field(v, i), depth)
			}
		}
	case t.Kind() == reflect.Array:
		for i := range v.Len() {
			g.fill(v.Index(i), depth)
		}
	case depth == 0 || g.IntN(5) == 0:
		v.SetZero()
	case t == reflect.TypeFor[[]byte]():
		v.SetBytes([]byte(g.text()))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		g.fill(v.Elem(), depth-1)
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, g.IntN(4), 4))
		for i := range v.Len() {
			g.fill(v.Index(i), depth-1)
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range g.IntN(4) {
			key, elem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			g.fill(key, depth-1)
			g.fill(elem, depth-1)
			v.SetMapIndex(key, elem)
		}
	}
}

// scribble changes everything that can be changed through the addressable v.
func scribble(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField() && v.Type() != timeType; i++ {
			scribble(field(v, i))
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			scribble(v.Index(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			scribble(v.Elem())
		}
	case reflect.Map:
		for _, elem := range v.Seq2() {
			held := reflect.New(elem.Type()).Elem()
			held.Set(elem)
			scribble(held)
		}
		v.Clear()
	}
	v.SetZero()
}

//nolint:unused // The fields are reached by reflection, and unexported on purpose.
type (
	word  string
	blob  []byte
	small int16

	click struct {
		Time int64
		Page string
	}

	tree struct {
		label    string
		left     *tree
		children []tree
		byName   map[string]*tree
		pair     [2]*tree
	}

	nested []nested

	everything struct {
		b     bool
		i8    int8
		i16   small
		i32   int32
		i     int
		u8    uint8
		u16   uint16
		u32   uint32
		u     uintptr
		f32   float32
		f64   float64
		c64   complex64
		c128  complex128
		s     word
		bytes []byte
		blob  blob
		when  time.Time
		_     [0]func()
		_     int
		hash  [5]byte
		names [2]string
		grid  [][]float64
		ids   []small
		none  []struct{}
		ptr   **click
		index map[click][]string
		set   map[int]struct{}
		empty struct{}
	}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noAllocs(t *testing.T, what string, f func()) {
	t.Helper()
	if n := testing.AllocsPerRun(200, f); n != 0 {
		t.Errorf("%s allocates %v times", what, n)
	}
}
