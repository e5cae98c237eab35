package mem

import (
	"runtime"
	"sync"
	"weak"
)

// headroom is the least garbage, for each core, that is worth a collection. Input
// is read into fresh blocks, so with the runtime's 4 MiB a job would collect a
// thousand times a second; much more only costs page faults.
const headroom = 24 << 20

// A Ballast spaces out collections for as long as it is reachable. The collector
// starts when the heap has doubled, and the ballast adds its size to that, which no
// value of GOGC can do for small and large heaps alike. It is not resident, unless
// the runtime made it from used pages and so had to clear them.
type Ballast struct{ memory []byte }

var shared struct {
	sync.Mutex
	ballast weak.Pointer[Ballast]
}

// SharedBallast returns the process's ballast, or makes one that suits budget.
func SharedBallast(budget int64) *Ballast {
	shared.Lock()
	defer shared.Unlock()
	b := shared.ballast.Value()
	if b == nil {
		b = &Ballast{make([]byte, min(headroom*int64(runtime.GOMAXPROCS(0)), budget/8))}
		shared.ballast = weak.Make(b)
	}
	return b
}

// Size returns what b adds to the heap.
func (b *Ballast) Size() int64 { return int64(len(b.memory)) }
