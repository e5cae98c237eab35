package codec

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"
)

// An entry holds a copy of one key and element of a map, where a plan can work on them.
type entry struct {
	key, elem     reflect.Value
	keyAt, elemAt unsafe.Pointer
}

func newEntry(mapType reflect.Type) (e entry) {
	e.key, e.keyAt = variable(mapType.Key())
	e.elem, e.elemAt = variable(mapType.Elem())
	return e
}

// each loads the entries of m in turn, and calls f for each.
func (e *entry) each(m reflect.Value, f func()) {
	for it := m.MapRange(); it.Next(); {
		e.key.SetIterKey(it)
		e.elem.SetIterValue(it)
		f()
	}
	e.clear()
}

func (e *entry) clear() {
	e.key.SetZero()
	e.elem.SetZero()
}

// mapScratch is the working memory for encoding or decoding one map.
type mapScratch struct {
	entry
	m        reflect.Value // a variable that holds the map, so that reflection never sees a stack
	mAt      *unsafe.Pointer
	spans    []span        // of the encoded entries
	unsorted []byte        // the encoded entries
	spares   reflect.Value // a slice of old elements, whose storage can be reused
}

type span struct{ start, end int }

// getScratch returns a scratch for the map at p, which putScratch must get.
func (op *valueOp) getScratch(p unsafe.Pointer) *mapScratch {
	s, ok := op.scratch.Get().(*mapScratch)
	if !ok {
		s = &mapScratch{entry: newEntry(op.typ)}
		s.spares, _ = variable(reflect.SliceOf(op.typ.Elem()))
		m, mAt := variable(op.typ)
		s.m, s.mAt = m, (*unsafe.Pointer)(mAt)
	}
	*s.mAt = *(*unsafe.Pointer)(p)
	return s
}

func (op *valueOp) putScratch(s *mapScratch) {
	*s.mAt = nil
	op.scratch.Put(s)
}

func (op *valueOp) appendMap(dst []byte, p unsafe.Pointer, path *trail) []byte {
	s := op.getScratch(p)
	dst = appendLength(dst, s.m.Len(), false)
	first := len(dst)
	s.spans = s.spans[:0]
	s.each(s.m, func() {
		start := len(dst)
		dst = op.elem.append(op.key.append(dst, s.keyAt, s.keyAt, path), s.elemAt, s.elemAt, path)
		s.spans = append(s.spans, span{start - first, len(dst) - first})
	})
	if len(s.spans) > 1 {
		s.unsorted = append(s.unsorted[:0], dst[first:]...)
		slices.SortFunc(s.spans, func(a, b span) int {
			return bytes.Compare(s.unsorted[a.start:a.end], s.unsorted[b.start:b.end])
		})
		dst = dst[:first]
		for _, e := range s.spans {
			dst = append(dst, s.unsorted[e.start:e.end]...)
		}
	}
	op.putScratch(s)
	return dst
}

func (op *valueOp) readMap(src []byte, p unsafe.Pointer) (rest []byte) {
	n, src := readLength(src)
	if n < 0 {
		*(*unsafe.Pointer)(p) = nil
		return src
	}
	s := op.getScratch(p)
	if *s.mAt == nil {
		*s.mAt = reflect.MakeMapWithSize(op.typ, n).UnsafePointer()
		*(*unsafe.Pointer)(p) = *s.mAt
	} else {
		if !op.elem.dense {
			s.salvage()
		}
		s.m.Clear()
	}
	spares := s.spares.Len()
	for i := range n {
		if i < spares {
			s.elem.Set(s.spares.Index(i))
		}
		src = op.elem.read(op.key.read(src, s.keyAt, s.keyAt), s.elemAt, s.elemAt)
		s.m.SetMapIndex(s.key, s.elem)
		s.clear()
	}
	if spares > 0 {
		s.spares.Clear()
		s.spares.SetLen(0)
	}
	op.putScratch(s)
	return src
}

// salvage copies the map's elements to s.spares.
func (s *mapScratch) salvage() {
	s.spares.Grow(s.m.Len())
	s.spares.SetLen(s.m.Len())
	for i, it := 0, s.m.MapRange(); it.Next(); i++ {
		s.spares.Index(i).SetIterValue(it)
	}
}
