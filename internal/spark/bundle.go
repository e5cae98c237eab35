package spark

import (
	"cmp"
	"encoding/binary"
	"errors"
)

// A bundle is parcels of one bucket, each with its length in front. It is what
// Spark takes for a record, since Python and the JVM pay for each of those.
const bundleSize = 512 << 10

type bundler struct {
	link   *link
	bucket int
	bundle []byte
}

func (b *bundler) add(bucket int, parcel []byte) (err error) {
	if bucket != b.bucket || len(b.bundle) >= bundleSize {
		err = b.flush()
	}
	b.bucket, b.bundle = bucket, append(binary.AppendUvarint(b.bundle, uint64(len(parcel))), parcel...)
	return err
}

func (b *bundler) flush() error {
	bundle := b.bundle
	if b.bundle = bundle[:0]; len(bundle) == 0 {
		return nil
	}
	return cmp.Or(b.link.send(bucketFrame, binary.BigEndian.AppendUint64(nil, uint64(b.bucket))), b.link.send(bundleFrame, bundle))
}

// unbundle passes add each parcel of a bundle.
func unbundle(bundle []byte, add func(parcel []byte) error) error {
	for len(bundle) > 0 {
		size, n := binary.Uvarint(bundle)
		if n <= 0 || size > uint64(len(bundle)-n) {
			return errors.New("shuffled data is damaged: a parcel's length is wrong")
		}
		if err := add(bundle[n:][:size]); err != nil {
			return err
		}
		bundle = bundle[n:][size:]
	}
	return nil
}
