package mem

import (
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// MinBudget is the smallest budget for a process.
const MinBudget = 64 << 20

// DefaultBudget returns half of what the machine or its tightest cgroup allows.
var DefaultBudget = sync.OnceValue(func() int64 {
	allowed, _ := memlimit.FromSystem() // zero if unknown
	if limit, err := memlimit.FromCgroup(); err == nil {
		allowed = min(allowed, limit)
	}
	return max(int64(allowed/2), MinBudget)
})

// DefaultPool returns the pool of every run that has no budget of its own.
var DefaultPool = sync.OnceValue(func() *Pool { return ForBudget(DefaultBudget()) })

// ForBudget returns a pool for the engine's part of a process's budget. The
// rest is for the runtime, input blocks, file buffers and garbage.
func ForBudget(budget int64) *Pool { return NewPool(budget*3/4 - 24<<20) }

// A Pool counts the bytes that are still free. It allocates nothing.
type Pool struct{ free atomic.Int64 }

// NewPool returns a pool of size bytes.
func NewPool(size int64) *Pool {
	p := new(Pool)
	p.Give(size)
	return p
}

// Free returns the number of bytes not taken.
func (p *Pool) Free() int64 { return p.free.Load() }

// Take takes n bytes, whether or not they are free.
func (p *Pool) Take(n int64) { p.free.Add(-n) }

// TryTake takes n bytes if they are free.
func (p *Pool) TryTake(n int64) bool {
	if p.free.Add(-n) >= 0 {
		return true
	}
	p.Give(n)
	return false
}

// Give returns n bytes.
func (p *Pool) Give(n int64) { p.free.Add(n) }
