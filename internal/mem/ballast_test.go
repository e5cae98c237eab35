package mem

import (
	"runtime"
	"testing"
)

func TestBallastIsSharedWhileItIsHeld(t *testing.T) {
	first := SharedBallast(8 << 20)
	runtime.GC()
	if second := SharedBallast(16 << 20); second != first || first.Size() != 1<<20 {
		t.Fatalf("got ballasts of %d and %d bytes, want one of 1 MiB", first.Size(), second.Size())
	}
	runtime.GC()
	if size := SharedBallast(16 << 20).Size(); size != 2<<20 {
		t.Errorf("after the first was let go, got %d bytes, want 2 MiB", size)
	}
}
