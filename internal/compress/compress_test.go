package compress

import (
	"bytes"
	stdbzip2 "compress/bzip2"
	stdgzip "compress/gzip"
	stdzlib "compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

func prose(size int) []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "word%d ", rng.IntN(1000))
	}
	return text[:size]
}

func named(t testing.TB, name string) *Codec {
	t.Helper()
	c, err := ByName(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// inPieces returns a codec like c with pieces of another size.
func inPieces(c *Codec, size int) *Codec {
	return &Codec{Name: c.Name, pieceSize: size, envelope: c.envelope, newEncoder: c.newEncoder, newDecoder: c.newDecoder}
}

func pack(t testing.TB, c *Codec, data []byte, threads, writeSize int) []byte {
	t.Helper()
	var out bytes.Buffer
	w := c.NewWriter(&out, threads)
	for part := range slices.Chunk(data, writeSize) {
		if _, err := w.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func unpack(c *Codec, src io.Reader) ([]byte, error) {
	r, err := c.NewReader(src)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, 8<<20))
	return data, errors.Join(err, r.Close())
}

func wantUnpacked(t *testing.T, c *Codec, packed, want []byte) {
	t.Helper()
	if got, err := unpack(c, bytes.NewReader(packed)); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s: read %d bytes and error %v, want the %d written", c.Name, len(got), err, len(want))
	}
}

func eachCodec(t *testing.T, test func(*testing.T, *Codec)) {
	for _, c := range codecs {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

func TestLookup(t *testing.T) {
	for _, c := range codecs {
		byClass, _ := ByClass(c.Class)
		if named(t, c.Name) != c || byClass != c || ByPath("a/b.txt"+strings.ToUpper(c.Suffix)) != c {
			t.Errorf("%s is not found by name, class and suffix", c.Name)
		}
	}
	if c, _ := ByClass(hadoop + "DeflateCodec"); c != named(t, "deflate") {
		t.Errorf("DeflateCodec is %v", c)
	}
	if named(t, "") != nil || named(t, "none") != nil || ByPath("a.gz/b") != nil || ByPath("a.tgz") != nil {
		t.Error("found a codec for plain data")
	}
	_, nameErr := ByName("lzo")
	_, classErr := ByClass("LzoCodec")
	for _, err := range []error{nameErr, classErr} {
		if !strings.Contains(fmt.Sprint(err), "gzip, bzip2, zstd") {
			t.Errorf("error %v does not list the codecs", err)
		}
	}
}

func TestBytesDependOnContentAlone(t *testing.T) {
	eachCodec(t, func(t *testing.T, c *Codec) {
		c = inPieces(c, 5000)
		for _, size := range []int{0, 1, 4999, 5000, 5001, 10_000, 43_210} {
			data := prose(size)
			want := pack(t, c, data, 1, 1<<20)
			wantUnpacked(t, c, want, data)
			for threads, writeSize := range []int{1, 7, 5000, 1 << 20} {
				if !bytes.Equal(pack(t, c, data, threads, writeSize), want) {
					t.Errorf("%d bytes: other output on %d threads with writes of %d", size, threads, writeSize)
				}
			}
		}
	})
}

func TestFullPiecesOfNoise(t *testing.T) {
	eachCodec(t, func(t *testing.T, c *Codec) {
		data := make([]byte, c.pieceSize+100)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		wantUnpacked(t, c, pack(t, c, data, 2, 1<<16), data)
	})
}

func TestStandardLibraryReadsOurStreams(t *testing.T) {
	data := prose(20_000)
	for name, open := range map[string]func(io.Reader) (io.Reader, error){
		"bzip2":   func(r io.Reader) (io.Reader, error) { return stdbzip2.NewReader(r), nil },
		"deflate": func(r io.Reader) (io.Reader, error) { return stdzlib.NewReader(r) },
		"gzip": func(r io.Reader) (io.Reader, error) {
			z, err := stdgzip.NewReader(r)
			if err == nil {
				z.Multistream(false)
			}
			return z, err
		},
	} {
		r, err := open(bytes.NewReader(pack(t, inPieces(named(t, name), 3000), data, 2, 100)))
		if err != nil {
			t.Fatal(name, err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s: read %d of %d bytes, error %v", name, len(got), len(data), err)
		}
	}
}

func TestJoinedMembers(t *testing.T) {
	eachCodec(t, func(t *testing.T, c *Codec) {
		var joined []byte
		for _, member := range []string{"", "one ", "", "", "two", ""} {
			joined = append(joined, pack(t, c, []byte(member), 1, 10)...)
		}
		wantUnpacked(t, c, joined, []byte("one two"))
	})
}

func TestCutOff(t *testing.T) {
	eachCodec(t, func(t *testing.T, c *Codec) {
		member := pack(t, c, prose(150), 1, 1000)
		joined := slices.Concat(member, member)
		for n := range len(joined) {
			_, err := unpack(c, bytes.NewReader(joined[:n]))
			whole := n == len(member) || n == 0 && (c.Name == "snappy" || c.Name == "lz4")
			if whole != (err == nil) {
				t.Errorf("the first %d of %d bytes: error %v", n, len(joined), err)
			}
		}
		_, err := unpack(c, bytes.NewReader(member[:len(member)/2]))
		if !strings.Contains(fmt.Sprint(err), c.Name+" data is cut off") {
			t.Errorf("half a stream: error %v", err)
		}
	})
}

func TestChangedByte(t *testing.T) {
	data := prose(300)
	for _, name := range []string{"gzip", "bzip2", "zstd", "deflate"} { // those with a checksum
		c := named(t, name)
		packed := pack(t, c, data, 1, 1000)
		for i := range packed {
			packed[i] ^= 0x10
			if got, err := unpack(c, bytes.NewReader(packed)); err == nil && !bytes.Equal(got, data) {
				t.Errorf("%s: a change in byte %d went unseen", name, i)
			}
			packed[i] ^= 0x10
		}
	}
}

func TestRefusedStreams(t *testing.T) {
	for _, test := range []struct{ codec, stream, want string }{
		{"gzip", "plain text, misnamed", "is not gzip"},
		{"zstd", "\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00", "window size"},                  // a window of 256 MiB
		{"zstd", "\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x40\x01\x00\x00", "exceeds"},          // one segment of 1 GiB
		{"snappy", "\x7f\xff\xff\xff\x7f\xff\xff\xff", "past the limit"},                 // a chunk of 2 GiB
		{"snappy", "\x7f\xff\xff\xff\x00\x00\x00\x05\x80\x80\x80\x80\x04", "damaged"},    // 5 bytes that claim 1 GiB
		{"snappy", "\x00\x00\x00\x01\x00\x00\x00\x04\x02\x04ab", "damaged"},              // a chunk longer than its block
		{"lz4", "\x00\x00\x00\x01\x00\x00\x00\x03\x20ab", "damaged"},                     // the same
		{"lz4", "\x04\x22\x4d\x18\x64\x40\xa7\x00\x00\x00\x00", "Hadoop's block format"}, // from the lz4 command
		{"snappy", "\xff\x06\x00\x00sNaPpY", "Hadoop's block format"},
	} {
		_, err := unpack(named(t, test.codec), strings.NewReader(test.stream))
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s %q: error %v, want one with %q", test.codec, test.stream, err, test.want)
		}
	}
}

func TestBlockOfSeveralChunks(t *testing.T) {
	data := append(prose(1000), make([]byte, 200_000)...) // zeros, for the highest ratio
	for _, name := range []string{"snappy", "lz4"} {
		c := named(t, name)
		block := binary.BigEndian.AppendUint32(nil, uint32(len(data)))
		for _, part := range [][]byte{data[:1], data[1:1000], data[1000:]} {
			block = append(block, pack(t, c, part, 1, len(part))[4:]...)
		}
		wantUnpacked(t, c, append(block, 0, 0, 0, 0), data)
	}
}

func TestReadFailureIsPassedOn(t *testing.T) {
	failure := io.ErrUnexpectedEOF // what a dropped HTTP connection gives
	eachCodec(t, func(t *testing.T, c *Codec) {
		packed := pack(t, c, prose(100), 1, 100)
		for n := range len(packed) + 1 {
			_, err := unpack(c, io.MultiReader(bytes.NewReader(packed[:n]), iotest.ErrReader(failure)))
			if fmt.Sprint(err) != failure.Error() {
				t.Fatalf("failure after %d of %d bytes: error %v", n, len(packed), err)
			}
		}
	})
}

func TestReaderClosedEarlyLeavesNoTrace(t *testing.T) {
	eachCodec(t, func(t *testing.T, c *Codec) {
		data := prose(1000)
		packed := pack(t, c, data, 1, 100)
		r, err := c.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := r.Read(make([]byte, 10)); errors.Join(err, r.Close()) != nil {
			t.Fatal(err)
		}
		wantUnpacked(t, c, packed, data)
	})
}

// A disk takes a number of writes, fails one, and then works again.
type disk struct{ writes int }

var errFull = errors.New("disk full")

func (d *disk) Write(p []byte) (int, error) {
	if d.writes--; d.writes == -1 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteFailureIsPassedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // fails if a goroutine stays blocked
		c := inPieces(named(t, "gzip"), 100)
		for _, threads := range []int{1, 3} {
			for writes := range 10 {
				w := c.NewWriter(&disk{writes}, threads)
				_, _ = w.Write(prose(1000))
				if err := w.Close(); !errors.Is(err, errFull) {
					t.Errorf("write %d fails on %d threads: Close returns %v", writes, threads, err)
				}
			}
		}
	})
}

func FuzzCodec(f *testing.F) {
	for i, c := range codecs {
		f.Add(uint8(i), pack(f, c, prose(200), 1, 200))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		c := codecs[int(which)%len(codecs)]
		_, _ = unpack(c, bytes.NewReader(data)) // must not panic, hang or spoil the next reader
		wantUnpacked(t, c, pack(t, c, data, 1, 100), data)
	})
}

func BenchmarkCodec(b *testing.B) {
	for _, size := range []int{20, 4 << 20} {
		data := prose(size)
		for _, c := range codecs {
			packed := pack(b, c, data, 1, size)
			b.Run(fmt.Sprint("write/", c.Name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					w := c.NewWriter(io.Discard, 2)
					if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
						b.Fatal(err)
					}
				}
			})
			b.Run(fmt.Sprint("read/", c.Name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					r, err := c.NewReader(bytes.NewReader(packed))
					if err != nil {
						b.Fatal(err)
					}
					if _, err := io.Copy(io.Discard, r); errors.Join(err, r.Close()) != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
