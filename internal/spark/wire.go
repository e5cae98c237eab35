package spark

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
)

// A frame is its kind, the length of its payload in four bytes, big end first,
// and the payload. The job and driver.py take turns:
//
//	conf                      ←  what spark-submit was told
//	conf                      →  what to add to that, and the program to run
//	done                      ←  the number of slots; the same ends each answer
//	[log], round              →
//	result…, done             ←
//	fetch                     →
//	bundle…, done             ←
//
// with failed in place of any answer. On an executor, driver.py and a task:
//
//	log…, try, bundle…, done                        →
//	(bucket, bundle)…, and result, failed or retry  ←
type kind byte

const (
	confFrame   kind = 'c'
	logFrame    kind = 'l'
	roundFrame  kind = 'r'
	fetchFrame  kind = 'f'
	tryFrame    kind = 't'
	bucketFrame kind = 'b'
	bundleFrame kind = 'p'
	resultFrame kind = 'o'
	doneFrame   kind = 'd'
	failedFrame kind = 'e'
	retryFrame  kind = 'x'
)

// A link carries frames. What is sent waits for sendLast.
type link struct {
	net.Conn
	in      *bufio.Reader
	out     *bufio.Writer
	payload []byte
}

func newLink(c net.Conn) *link {
	return &link{Conn: c, in: bufio.NewReader(c), out: bufio.NewWriter(c)}
}

func (l *link) send(k kind, payload []byte) error {
	if len(payload) > math.MaxInt32 {
		return fmt.Errorf("%d bytes are more than Spark can carry in one piece", len(payload))
	}
	_, _ = l.out.Write(binary.BigEndian.AppendUint32([]byte{byte(k)}, uint32(len(payload)))) // an error stays for the next
	_, err := l.out.Write(payload)
	return err
}

// ask sends v as JSON, and flushes.
func (l *link) ask(k kind, v any) error {
	payload, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return l.sendLast(k, payload)
}

func (l *link) sendLast(k kind, payload []byte) error {
	if err := l.send(k, payload); err != nil {
		return err
	}
	return l.out.Flush()
}

// receive returns the next frame, whose payload lasts until the one after.
func (l *link) receive() (kind, []byte, error) {
	var header [5]byte
	if _, err := io.ReadFull(l.in, header[:]); err != nil {
		return 0, nil, err
	}
	size := int(binary.BigEndian.Uint32(header[1:]))
	l.payload = slices.Grow(l.payload[:0], size)[:size]
	_, err := io.ReadFull(l.in, l.payload)
	return kind(header[0]), l.payload, err
}
