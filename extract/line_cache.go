package extract

import (
	"sync"
	"sync/atomic"

	"github.com/flakehouse/flakehouse/internal/signature"
)

// facts are what follows from the text of a message that holds no secret.
type facts struct {
	id       signature.ID
	cues     watcherSet
	troubled bool
}

// lineCache remembers the facts of recent messages by their hash, since most log lines have been printed before.
// Without it, and the cues that depend on it, an ingest of real logs takes over a third more CPU time.
//
// It is shared without a lock: an entry whose halves were written by different
// goroutines fails its check, and counts as a miss.
type lineCache [1 << indexBits]cacheEntry

const (
	indexBits = 19
	// The lowest bits of an entry's check hold the cues and troubled. The others hold the low bits of the key.
	factBits = mostSleepers + 1
)

type cacheEntry struct{ check, id uint64 }

var (
	sharedCache lineCache
	knownLines  = sync.OnceValue(func() *lineCache {
		clear(sharedCache[:]) // a fresh page that is read before it is written is faulted in twice
		return &sharedCache
	})
)

func (c *lineCache) entry(key uint64) *cacheEntry { return &c[key>>(64-indexBits)] }

// warm starts to load an entry, and does not branch on it.
func (c *lineCache) warm(key uint64) { atomic.LoadUint64(&c.entry(key).id) }

func (c *lineCache) load(key uint64) (_ facts, found bool) {
	entry := c.entry(key)
	id := atomic.LoadUint64(&entry.id)
	bits := atomic.LoadUint64(&entry.check) ^ id ^ key<<factBits
	return facts{signature.ID(id), watcherSet(bits >> 1), bits&1 != 0}, bits>>factBits == 0
}

func (c *lineCache) store(key uint64, f facts) {
	bits := uint64(f.cues&allSleepers) << 1
	if f.troubled {
		bits |= 1
	}
	entry := c.entry(key)
	atomic.StoreUint64(&entry.id, uint64(f.id))
	atomic.StoreUint64(&entry.check, key<<factBits^uint64(f.id)^bits)
}
