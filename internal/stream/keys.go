package stream

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/raw"
	"github.com/faro-mapreduce/faro/internal/stream/keyfield"
)

// keys say how records are partitioned and sorted, and so how a shuffle holds them:
//
//	key:   the key; or its order, the key, and the key's length in four bytes
//	value: any number of values, each after its length as a varint
//
// The key after its order breaks ties, so that equal keys are always neighbours.
type keys struct {
	offsets bool // the keys are Hadoop's LongWritable offsets, not text
	order   keyfield.Specs
	hash    func(key string) int32
}

func newKeys(p *properties, offsets bool) keys {
	text, _ := codec.KeyOf[string]() // a string is a key
	k := keys{offsets: offsets, hash: text.Hash}
	if offsets {
		k.order = p.specs("", "-n")
		k.hash = func(key string) int32 {
			offset, _ := strconv.ParseInt(key, 10, 64) // faro wrote it
			return int32(offset)
		}
	}
	if p.word("mapreduce.job.output.key.comparator.class", textComparator) != textComparator {
		const name = "mapreduce.partition.keycomparator.options"
		k.order = p.specs(name, p.text(name, ""))
	}
	if p.word("mapred.partitioner.class", "") == fieldPartitioner {
		const name = "mapreduce.partition.keypartitioner.options"
		options := p.text(name, "")
		if n := p.number("num.key.fields.for.partition", -1, -1); n >= 0 {
			if options = ""; n > 0 {
				options = fmt.Sprintf("-k1,%d", n)
			}
		}
		k.hash = p.specs(name, options).Hash
	}
	return k
}

func (k *keys) partition(key string, parts int) int {
	if parts == 1 {
		return 0
	}
	return int(k.hash(key)&math.MaxInt32) % parts
}

// An encoder turns keys into a shuffle's, which are valid until its next call.
type encoder struct {
	*keys
	buf []byte
}

func (e *encoder) encode(key string) []byte {
	if e.order.Empty() {
		return raw.Bytes(key)
	}
	e.buf = append(e.order.AppendOrder(e.buf[:0], key), key...)
	e.buf = binary.BigEndian.AppendUint32(e.buf, uint32(len(key)))
	return e.buf
}

func (k *keys) decode(key []byte) string {
	if !k.order.Empty() {
		end := len(key) - 4
		key = key[end-int(binary.BigEndian.Uint32(key[end:])) : end]
	}
	return raw.String(key)
}

func appendValue(dst []byte, value string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

func cutValue(values []byte) (value, rest []byte) {
	size, n := binary.Uvarint(values)
	return values[n:][:size], values[n+int(size):]
}
