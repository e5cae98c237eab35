package keyed

import (
	"strings"

	"github.com/faro-mapreduce/faro/internal/combine"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// zonedKeys holds a table's keys with their time zones, which the hash table must not compare.
type zonedKeys struct {
	queued   [combine.BatchSize]string
	byID     []string // as in each key's first record
	keyBytes int      // in byID
	value    []byte
}

// restoreZones replaces each of keys, once it has an ID, by its first form with zones.
func (z *zonedKeys) restoreZones(keys []string, ids []uint32, keyCount int) {
	z.byID = extend(z.byID, keyCount)
	for i, id := range ids {
		if z.byID[id] == "" {
			z.byID[id] = strings.Clone(z.queued[i])
			z.keyBytes += len(z.queued[i])
		}
		keys[i] = z.byID[id]
	}
}

// prependTrailer returns value after zones. The result is valid until the next call.
func (z *zonedKeys) prependTrailer(zones, value []byte) []byte {
	z.value = append(shuffle.AppendTrailer(z.value[:0], zones), value...)
	return z.value
}

func (z *zonedKeys) getSize() int {
	if z == nil {
		return 0
	}
	return cap(z.byID)*sizeOf[string]() + z.keyBytes
}
