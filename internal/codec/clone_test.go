package codec

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"
)

func checkCopies[T any](t *testing.T) {
	t.Run(reflect.TypeFor[T]().String(), func(t *testing.T) {
		for _, clone := range []func(T) T{Cloner[T](), Isolator[T]()} {
			g, twin := newGenerator(), newGenerator()
			for range 100 {
				original, want := random[T](g), random[T](twin)
				got := clone(original)
				if scribble(reflect.ValueOf(&original).Elem()); !reflect.DeepEqual(got, want) {
					t.Fatalf("got %#v, want %#v", got, want)
				}
			}
		}
	})
}

func TestCopiesAreIndependent(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkCopies[[]byte], checkCopies[[][]click], checkCopies[*click], checkCopies[map[string][]int],
		checkCopies[[2]*int], checkCopies[nested], checkCopies[tree], checkCopies[*tree], checkCopies[everything],
	} {
		check(t)
	}
}

func TestCopiesShareNoSpareCapacity(t *testing.T) {
	original := make([]int, 0, 4)
	_ = append(Cloner[[]int]()(original), 7)
	if original[:1][0] != 0 {
		t.Error("appending to the copy wrote to the original")
	}
}

func TestOnlyClonerCopiesStrings(t *testing.T) {
	original := []string{"text"}
	shared := func(s []string) bool { return unsafe.StringData(s[0]) == unsafe.StringData(original[0]) }
	if shared(Cloner[[]string]()(original)) || !shared(Isolator[[]string]()(original)) {
		t.Error("Cloner must copy strings, and Isolator share them")
	}
}

func TestNothingToCopy(t *testing.T) {
	type immutable struct {
		click
		When  time.Time
		Addr  netip.Addr
		Names [2]string
	}
	if Isolator[immutable]() != nil || Isolator[string]() != nil {
		t.Error("an immutable type has an isolator")
	}
	if !Flat[pair[[2]float64, struct{}]]() || Flat[click]() || Flat[time.Time]() || Flat[func()]() {
		t.Error("Flat is wrong")
	}
	noAllocs(t, "cloning a flat value", func() { Cloner[pair[int, int]]()(pairOf(1, 2)) })
}

func TestCloneKeepsIdentities(t *testing.T) {
	type handles struct {
		when time.Time
		addr netip.Addr
		done chan int
		err  error
		file *os.File
		typ  reflect.Type
	}
	want := handles{time.Now(), netip.MustParseAddr("fe80::1%eth0"), make(chan int), io.EOF, os.Stdin, timeType}
	if got := Cloner[handles]()(want); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if !errors.Is(Cloner[error]()(fmt.Errorf("reading: %w", io.EOF)), io.EOF) {
		t.Error("a wrapped error lost its cause")
	}
}

func TestLiveObjectsAreShared(t *testing.T) {
	type guarded struct {
		mu sync.RWMutex
		n  int
	}
	type shard struct {
		db    *sql.DB
		ctx   context.Context
		tally *guarded
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	want := shard{new(sql.DB), ctx, &guarded{n: 1}}
	got := Cloner[shard]()(want)
	if got.db != want.db || got.ctx != want.ctx {
		t.Error("a live object was copied")
	}
	got.tally.mu.Lock()
	defer got.tally.mu.Unlock()
	if got.tally == want.tally || got.tally.n != 1 {
		t.Error("data was shared because it has a lock")
	}
}

func TestCloneOfInterfaces(t *testing.T) {
	ints, number := []int{1}, big.NewInt(2)
	original := map[string]any{"ints": ints, "big": number, "boxed": pairOf(3, any(ints)), "nil": nil}
	got := Cloner[any]()(original)
	ints[0] = 9
	number.SetInt64(9)
	clear(original)
	if text := fmt.Sprint(got); text != "map[big:2 boxed:{3 [1]} ints:[1] nil:<nil>]" {
		t.Errorf("got %s", text)
	}
}

func TestTangledValues(t *testing.T) {
	clone, size := Cloner[*tree](), Sizer[*tree]()
	const node = int(unsafe.Sizeof(tree{}))

	ring := chain(2)
	ring.left.left = ring
	if got := clone(ring); got == ring || got.left == ring.left || got.left.left != got || size(&ring) != 2*node {
		t.Error("a ring was not kept")
	}
	shared := diamonds(64, "")
	if got := clone(shared); got.pair[0] != got.pair[1] || got.pair[0] == shared.pair[0] || size(&shared) != 64*node {
		t.Error("shared nodes were not kept")
	}
	if long := clone(chain(50_000)); size(&long) != 50_000*node {
		t.Error("a long list was not kept")
	}

	loop := map[string]any{}
	loop["self"] = loop
	got := Cloner[map[string]any]()(loop)
	got["new"] = 1
	if len(loop) != 1 || len(got["self"].(map[string]any)) != 2 || Sizer[map[string]any]()(&loop) == 0 {
		t.Error("a map that holds itself was not kept")
	}
	var boxes any = "leaf"
	for range 64 {
		boxes = [2]any{boxes, boxes}
	}
	if boxes = Cloner[any]()(boxes); Sizer[any]()(&boxes) > 64*100 {
		t.Error("shared interface values were not kept")
	}
}

func sizeOf[T any](v T) int { return Sizer[T]()(&v) }

func TestSizer(t *testing.T) {
	const header = int(unsafe.Sizeof(""))
	for i, c := range []struct{ got, want int }{
		{sizeOf(7), 0},
		{sizeOf(time.Now()), 0},
		{sizeOf(click{1, "page"}), 4},
		{sizeOf(make([]int32, 1, 100)), 400},
		{sizeOf([]string{"ab", "c"}), 2*header + 3},
		{sizeOf([2]*int64{new(int64), nil}), 8},
		{sizeOf[any]("abc"), header + 3},
		{sizeOf(map[int]string{1: strings.Repeat("x", 1000)}) - sizeOf(map[int]string{1: ""}), 1000},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %d, want %d", i, c.got, c.want)
		}
	}
	counts := map[int64]int64{}
	for i := range int64(1000) {
		counts[i] = i
	}
	if got := sizeOf(counts); got < 16_000 || got > 48_000 {
		t.Errorf("1,000 entries of 16 bytes weigh %d", got)
	}
	size, v := Sizer[pair[[]click, map[int64]int64]](), new(pairOf([]click{{1, "a"}}, counts))
	noAllocs(t, "weighing", func() { size(v) })
}

func TestCopyAllocations(t *testing.T) {
	isolate, v := Isolator[pair[string, []int]](), pairOf("k", []int{1, 2, 3})
	if n := testing.AllocsPerRun(100, func() { isolate(v) }); n != 1 {
		t.Errorf("copying one slice allocates %v times", n)
	}
}
