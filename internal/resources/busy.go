package resources

import (
	"context"
	"runtime"
	"sync/atomic"
)

var busyCores atomic.Int64

type holdsCore struct{}

// TakeCore counts a core as busy until release is called. It never waits.
// Work under the returned context is counted once, however often it takes a core.
func TakeCore(ctx context.Context) (_ context.Context, release func()) {
	if ctx.Value(holdsCore{}) != nil {
		return ctx, func() {}
	}
	busyCores.Add(1)
	return context.WithValue(ctx, holdsCore{}, true), func() { busyCores.Add(-1) }
}

// HasSpareCore reports whether fewer cores are taken than Go may use.
func HasSpareCore() bool { return busyCores.Load() < int64(runtime.GOMAXPROCS(0)) }
