package codec

import (
	"encoding/binary"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The kinds of time zone.
const (
	zoneUTC   = iota
	zoneFixed // one offset for ever
	zoneNamed // Local, or one from the zone database
	zoneBits  = 2
)

// appendTime writes varints for the seconds and for the nanoseconds with the kind of zone; then,
// but for UTC, the zone's offset and name. Time's own MarshalBinary would lose the name, and with
// it the rules for summer time.
func appendTime(dst []byte, t time.Time) []byte {
	dst = binary.AppendUvarint(dst, zigzag(t.Unix()))
	kind := getZoneKind(t)
	return appendZone(binary.AppendUvarint(dst, uint64(t.Nanosecond())<<zoneBits|kind), t, kind)
}

func readTime(src []byte) (t time.Time, rest []byte) {
	seconds, src := uvarint(src)
	nanos, src := uvarint(src)
	return readZone(src, time.Unix(int64(unzigzag(seconds)), int64(nanos>>zoneBits)), nanos&(1<<zoneBits-1))
}

func getZoneKind(t time.Time) uint64 {
	loc := t.Location()
	if loc == time.UTC {
		return zoneUTC
	}
	if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() && loc != time.Local {
		return zoneFixed
	}
	return zoneNamed
}

func appendZone(dst []byte, t time.Time, kind uint64) []byte {
	if kind == zoneUTC {
		return dst
	}
	_, offset := t.Zone()
	return appendString(binary.AppendUvarint(dst, zigzag(int64(offset))), t.Location().String())
}

// readZone returns t in the zone that appendZone wrote.
func readZone(src []byte, t time.Time, kind uint64) (_ time.Time, rest []byte) {
	if kind == zoneUTC {
		return t.UTC(), src
	}
	offset, src := uvarint(src)
	name, src := readString(src)
	z := zone{name, int(unzigzag(offset)), kind == zoneNamed}
	// A machine that lacks the zone, or has other rules for it, still shows the same clock time.
	t = t.In(z.location())
	if _, actual := t.Zone(); actual != z.offset {
		z.named = false
		t = t.In(z.location())
	}
	return t, src
}

type zone struct {
	name   string
	offset int
	named  bool
}

// maxZones bounds the cache of locations, since fixed zones can come from a job's input.
const maxZones = 4096

var (
	locations     sync.Map // by zone
	locationCount atomic.Int64
)

func (z zone) location() *time.Location {
	if z.named && z.name == "Local" {
		return time.Local
	}
	if loc, ok := locations.Load(z); ok {
		return loc.(*time.Location)
	}
	z.name = strings.Clone(z.name)
	loc := time.FixedZone(z.name, z.offset)
	if z.named {
		if loaded, err := time.LoadLocation(z.name); err == nil {
			loc = loaded
		}
	}
	if locationCount.Add(1)%maxZones == 0 {
		locations.Clear()
	}
	locations.Store(z, loc)
	return loc
}
