package codec

import (
	"errors"
	"os"
	"testing"
	"time"
)

func TestFingerprintFollowsContents(t *testing.T) {
	type record struct {
		boxed any
		next  *record
	}
	newValues := func() []any {
		ring := &record{boxed: 1}
		ring.next = ring
		instant := time.Unix(1, 0)
		return []any{
			nil, 0, 1, uint(1), 1.0, 1i, true, false, "", "a", []byte("a"), []int(nil), []int{}, []int{0}, []int{1, 2}, []int{2, 1},
			[2]string{"a", ""}, [2]string{"", "a"}, map[string]int{"a": 1, "b": 2}, map[string]int{"a": 2, "b": 1},
			record{boxed: record{boxed: 1}}, record{boxed: record{boxed: 2}}, ring, diamonds(64, "a"), diamonds(64, "b"),
			errors.New("a"), errors.New("b"), instant.UTC(), instant.In(time.FixedZone("", 60)), make(chan int), os.Stdin,
		}
	}
	indexByHash, equalValues := map[uint64]int{}, newValues()
	for i, v := range newValues() {
		hash, isComplete := Fingerprint(v)
		if equalHash, _ := Fingerprint(equalValues[i]); hash != equalHash || !isComplete {
			t.Errorf("value %d has the hashes %x and %x; complete: %v", i, hash, equalHash, isComplete)
		}
		if other, found := indexByHash[hash]; found {
			t.Errorf("values %d and %d have the same hash", other, i)
		}
		indexByHash[hash] = i
	}
	if _, isComplete := Fingerprint(record{boxed: newValues}); isComplete {
		t.Error("the fingerprint of a func is complete")
	}
}
