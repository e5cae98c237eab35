package check

import (
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func mix(x uint64) uint64 {
	x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	return x ^ x>>32
}

// feed offers the records from lo up to hi. A record's value is its number, then padding.
func feed(s *Sampler, lo, hi, padding int, keyOf func(record int) uint64) (encoded int) {
	hashes, key, value := make([]uint64, 0, 256), make([]byte, 8), make([]byte, 8+padding)
	for ; lo < hi; lo += len(hashes) {
		hashes = hashes[:0]
		for i := range min(256, hi-lo) {
			hashes = append(hashes, mix(keyOf(lo+i)))
		}
		s.Offer(Position{1: int64(lo)}, hashes, func(i int) ([]byte, []byte) {
			encoded++
			binary.BigEndian.PutUint64(key, keyOf(lo+i))
			binary.BigEndian.PutUint64(value, uint64(lo+i))
			return key, value
		})
	}
	return encoded
}

// sampled returns the record numbers of each sample, having checked that they are their key's own and in order.
func sampled(t *testing.T, keyOf func(int) uint64, samplers ...*Sampler) (records [][]int) {
	t.Helper()
	for _, s := range Merge(samplers...) {
		var numbers []int
		for _, v := range s.Values {
			n := int(binary.BigEndian.Uint64(v))
			if keyOf(n) != binary.BigEndian.Uint64(s.Key) || len(numbers) > 0 && n <= slices.Max(numbers) {
				t.Fatalf("key %x has record %d after %v", s.Key, n, numbers)
			}
			numbers = append(numbers, n)
		}
		records = append(records, numbers)
	}
	return records
}

func TestSmallInputIsKeptWhole(t *testing.T) {
	keyOf := func(i int) uint64 { return uint64(i % 2) }
	early, late, retried := NewSampler(), NewSampler(), NewSampler()
	feed(early, 0, 4, 0, keyOf)
	feed(late, 4, 7, 0, keyOf)
	feed(retried, 4, 7, 0, keyOf)
	if got := sampled(t, keyOf, late, retried, early); !reflect.DeepEqual(got, [][]int{{0, 2, 4, 6}, {1, 3, 5}}) {
		t.Errorf("got %v", got)
	}
}

func TestValuesComeFromAllThroughTheInput(t *testing.T) {
	const n = 2_000_000
	for _, keys := range []uint64{1, 120, 10_000} {
		keyOf := func(i int) uint64 { return mix(uint64(i)) % keys }
		s := NewSampler()
		if encoded := feed(s, 0, n, 0, keyOf); encoded > n/200 {
			t.Errorf("%d keys: encoded %d records", keys, encoded)
		}
		var quarters [4]int
		for _, record := range sampled(t, keyOf, s)[0] {
			quarters[record*4/n]++
		}
		if slices.Min(quarters[:]) < 3 {
			t.Errorf("%d keys: values by quarter of the input: %v", keys, quarters)
		}
	}
}

func TestKeysSpreadThinlyOverWorkers(t *testing.T) {
	const keys = 100_000
	keyOf := func(i int) uint64 { return uint64(i % keys) }
	var samplers []*Sampler
	for file := range 5 {
		s, remote := NewSampler(), new(Sampler)
		feed(s, file*keys, (file+1)*keys, 0, keyOf)
		data, err := s.MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		if err := remote.UnmarshalBinary(data); err != nil {
			t.Fatal(err)
		}
		samplers = append(samplers, remote)
	}
	records := sampled(t, keyOf, samplers...)
	if len(records) != maxKeys || len(records[maxKeys-1]) != 5 {
		t.Errorf("got %v, want all five values of %d keys", records, maxKeys)
	}
}

func TestHotKeyAmongSingletons(t *testing.T) {
	keyOf := func(i int) uint64 {
		if i > 500_000 && mix(uint64(i))%200 == 0 {
			return 0
		}
		return uint64(i + 1)
	}
	s := NewSampler()
	feed(s, 0, 2_000_000, 0, keyOf)
	if best := sampled(t, keyOf, s)[0]; len(best) < 8 {
		t.Errorf("the best sample is %v", best)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, padding := range []int{0, 2000, maxRecord - 16, maxRecord} {
		for _, keys := range []uint64{3, 200, 1 << 40} {
			s := NewSampler()
			feed(s, 0, 30_000, padding, func(i int) uint64 { return mix(uint64(i)) % keys })
			held := 0
			for _, w := range s.all() {
				for _, v := range w.Values {
					held += cap(v.Data)
				}
			}
			if len(s.all()) > lowKeys+hotKeys || held > 5<<19 || (held == 0) != (padding == maxRecord) {
				t.Errorf("padding %d, %d keys: holds %d bytes for %d keys", padding, keys, held, len(s.all()))
			}
		}
	}
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	s := NewSampler()
	s.Offer(Position{}, []uint64{7, 7, 7}, func(i int) ([]byte, []byte) { return []byte{byte(i % 2)}, []byte{byte(i)} })
	if got, want := Merge(s), []Sample{{[]byte{0}, [][]byte{{0}, {2}}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkOffer samples four million records, one worker's share of a 1 GB job with long lines.
func BenchmarkOffer(b *testing.B) {
	const records = 4 << 20
	rng := rand.New(rand.NewPCG(1, 1))
	for name, draw := range map[string]func() uint64{
		"120 keys": func() uint64 { return rng.Uint64N(120) },
		"zipf":     rand.NewZipf(rng, 1.1, 1, 500_000).Uint64,
		"distinct": rng.Uint64,
	} {
		hashes := make([]uint64, 1<<15) // in cache, as a batch that was just hashed is
		for i := range hashes {
			hashes[i] = mix(draw())
		}
		b.Run(name, func(b *testing.B) {
			data := make([]byte, 8)
			record := func(int) ([]byte, []byte) { return data, data }
			for b.Loop() {
				s := NewSampler()
				for i := 0; i < records; i += 256 {
					s.Offer(Position{int64(i)}, hashes[i%len(hashes):][:256], record)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/records, "ns/record")
		})
	}
}
