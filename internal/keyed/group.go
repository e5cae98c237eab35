package keyed

import (
	"github.com/faro-mapreduce/faro/internal/codec"
	"github.com/faro-mapreduce/faro/internal/engine"
	"github.com/faro-mapreduce/faro/internal/shuffle"
)

// A Group holds the values of one key after another, for one task.
type Group[V any] struct {
	// Turn changes when a key is done with, which exposes a reference that was kept.
	Turn uint64

	step  *engine.Step
	codec *codec.Value[V]
	first shuffle.Chunk
	rest  *shuffle.Groups // if there is more than first
	// If typed is set, it holds the values instead, and V is flat.
	typed []V
	spare *V
}

func newGroup[V any](s *engine.Step, c *codec.Value[V]) *Group[V] {
	if c.CallsMethods {
		c = interceptDecoding(s, c)
	}
	g := &Group[V]{step: s, codec: c}
	s.Expire(g.end)
	return g
}

// interceptDecoding returns c with decoding failures that the reducer cannot recover from.
func interceptDecoding[V any](s *engine.Step, c *codec.Value[V]) *codec.Value[V] {
	return &codec.Value[V]{
		Append: c.Append,
		Decode: func(src []byte) (V, []byte) {
			defer s.InterceptPanic()
			return c.Decode(src)
		},
		Refill: func(src []byte, v *V) []byte {
			defer s.InterceptPanic()
			return c.Refill(src, v)
		},
	}
}

// load takes the values of the current group of groups.
func (g *Group[V]) load(groups *shuffle.Groups) {
	g.first.Data, g.first.N, g.rest = groups.First.Data, groups.First.N, nil
	if groups.More {
		g.rest = groups
	}
}

// loadChunk takes encoded values, whose bytes must never change.
func (g *Group[V]) loadChunk(c shuffle.Chunk) { g.first, g.rest, g.typed = c, nil, nil }

// loadTyped takes one or more flat values, which must stay as they are until end.
func (g *Group[V]) loadTyped(values []V) { g.typed, g.first.N = values, len(values) }

func (g *Group[V]) end() { g.Turn++ }

// A Cursor makes one pass over a group. Declare it outside the for statement,
// which would copy it at every turn.
type Cursor[V any] struct {
	group *Group[V]
	turn  uint64
	chunk shuffle.Chunk
	pass  shuffle.Pass
}

const errExpired = engine.UsageError("a key's Values were used after the call that they were given to; to keep the values, collect them in a slice")

// Start begins a zero cursor's pass over g, if it is still the given turn.
func (c *Cursor[V]) Start(g *Group[V], turn uint64) {
	if g == nil || turn != g.Turn {
		panic(errExpired)
	}
	c.group, c.turn, c.chunk.Data, c.chunk.N = g, turn, g.first.Data, g.first.N
}

// More reports whether there is another value.
func (c *Cursor[V]) More() bool { return c.chunk.N > 0 || c.group.rest != nil && c.advance() }

func (c *Cursor[V]) advance() bool {
	g := c.group
	if c.turn != g.Turn {
		panic(errExpired)
	}
	if c.pass == (shuffle.Pass{}) {
		c.pass = g.rest.Rest()
	}
	g.step.Check()
	var err error
	c.chunk, err = c.pass.Next()
	g.step.Must(err)
	return c.chunk.N > 0
}

// Next returns the next value, which nothing else holds.
func (c *Cursor[V]) Next() (v V) {
	c.chunk.N--
	if typed := c.group.typed; typed != nil {
		return typed[len(typed)-1-c.chunk.N]
	}
	v, c.chunk.Data = c.group.codec.Decode(c.chunk.Data)
	return v
}

// Refill overwrites *v with the next value, and returns where that is.
func (c *Cursor[V]) Refill(v *V) *V {
	switch g := c.group; {
	case g.step.Job().Tuning.NoReuse:
		return new(c.Next())
	case g.typed != nil:
		*v = c.Next()
	default:
		c.chunk.N--
		c.chunk.Data = g.codec.Refill(c.chunk.Data, v)
	}
	return v
}

// Borrow returns an object to refill. A pass inside another gets its own.
func (c *Cursor[V]) Borrow() *V {
	v := c.group.spare
	if c.group.spare = nil; v == nil {
		v = new(V)
	}
	return v
}

// Return keeps a borrowed object for the next pass.
func (c *Cursor[V]) Return(v *V) { c.group.spare = v }
