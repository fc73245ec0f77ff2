package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector keeps the process near a size that depends on the cores, not on
// the input. Most of an ingest's heap is buffers, which are cheap to collect and
// which Go would let double. A fixed limit would thrash once a large ledger
// outgrew it, so the limit stays a little above whatever is live.
func paceCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const base, perCore, bookkeeping = 40 << 20, 52 << 20, 24 << 20
	floor := int64(base + perCore*runtime.GOMAXPROCS(0))
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(floor)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		limit := floor
		for range time.Tick(50 * time.Millisecond) {
			metrics.Read(live)
			if next := max(floor, int64(live[0].Value.Uint64())*5/4+bookkeeping); next != limit {
				limit = next
				debug.SetMemoryLimit(limit)
			}
		}
	}()
}
