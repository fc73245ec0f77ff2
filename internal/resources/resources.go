// Package resources shares a container's memory between Go and DuckDB. Each would
// otherwise size itself by the node's cores, as if it had the memory to itself.
// It also counts the cores that are busy with runs.
package resources

import (
	"cmp"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// An ingest's heap is buffers, of about this size.
const (
	heapBase    = 40 << 20
	heapPerCore = 60 << 20
)

// DuckDB's manual asks for at least 125 MB a thread, and for more where queries join.
const memoryPerThread = 256 << 20

// containerMemory is the cgroup's limit, or 0 where there is none.
var containerMemory = sync.OnceValue(func() int64 {
	limit, err := memlimit.FromCgroup()
	if err != nil || limit > math.MaxInt64/4 {
		return 0
	}
	return int64(limit)
})

// HeapFor returns the heap that an ingest on so many cores works well in.
func HeapFor(cores int) int64 { return heapBase + heapPerCore*int64(cores) }

// Cores returns how many cores Go can use within a third of the container's memory.
// The runtime has already applied any limit on CPU.
func Cores() int { return coresWithin(containerMemory(), runtime.GOMAXPROCS(0)) }

func coresWithin(container int64, cores int) int {
	if container == 0 {
		return cores
	}
	return max(1, min(cores, int((container/3-heapBase)/heapPerCore)))
}

// DuckDB bounds the embedded database. A zero field is chosen from the container's limits, if there are any.
type DuckDB struct {
	Memory int64 `mapstructure:"memory"`
	// Spill bounds the temporary files of queries that outgrow Memory.
	Spill   int64 `mapstructure:"spill"`
	Threads int   `mapstructure:"threads"`
}

var chosen atomic.Pointer[DuckDB]

// SetDuckDB gives the user's bounds for each DuckDB that this process starts from now on.
func SetDuckDB(bounds DuckDB) { chosen.Store(&bounds) }

// DuckDBBounds returns the bounds for a DuckDB that starts now; memory, if above zero, is its
// caller's own bound, which can only lower them. A field that is still zero is left to DuckDB.
func DuckDBBounds(memory int64) DuckDB {
	return cmp.Or(chosen.Load(), &DuckDB{}).within(containerMemory(), runtime.GOMAXPROCS(0), memory)
}

func (d DuckDB) within(container int64, cores int, memory int64) DuckDB {
	const spillFactor = 4
	if d.Memory = cmp.Or(d.Memory, container/2); memory > 0 && (d.Memory == 0 || memory < d.Memory) {
		d.Memory = memory
	}
	d.Spill = cmp.Or(d.Spill, spillFactor*d.Memory)
	if d.Memory > 0 {
		cores = max(1, min(cores, int(d.Memory/memoryPerThread)))
	}
	d.Threads = cmp.Or(d.Threads, cores)
	return d
}
