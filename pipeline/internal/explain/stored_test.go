package explain

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/queries"
)

// An impatientContext is cancelled once it has been consulted so many times.
type impatientContext struct {
	context.Context
	cancel   func()
	patience *atomic.Int64
}

func (c impatientContext) Done() <-chan struct{} {
	if c.patience.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Done()
}

func TestACancelledExplanationRestoresTheScope(t *testing.T) {
	db, err := queries.Open(t.Context(), laketest.New(t, drawRuns(rand.New(rand.NewPCG(1, 2)))[:20]...), queries.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	scope := queries.Scope{Job: "[a-d]"}
	if err := db.SetScope(t.Context(), scope); err != nil {
		t.Fatal(err)
	}
	countRuns := func() int {
		rows, err := queries.Select[struct{}](t.Context(), db, "select 1 from period.runs", nil)
		if err != nil {
			t.Fatal(err)
		}
		return len(rows)
	}
	want := countRuns()
	for name, explain := range map[string]func(context.Context) error{
		"FromLake": func(ctx context.Context) error { _, err := FromLake(ctx, db, "run/3"); return err },
		"Contrast": func(ctx context.Context) error { return (&Explanation{Cause: &Finding{}}).Contrast(ctx, db, "run/3") },
	} {
		// Each try is cancelled a little later, until one gets to the end.
		for n, err := int64(0), context.Canceled; err != nil; n += 1 + n/4 {
			ctx, cancel := context.WithCancel(t.Context())
			patience := new(atomic.Int64)
			patience.Store(n)
			err = explain(impatientContext{ctx, cancel, patience})
			cancel()
			if got := countRuns(); err != nil && !errors.Is(err, context.Canceled) || db.Scope() != scope || got != want {
				t.Fatalf("%s, cancelled at %d: %v, in the scope %v with %d runs; want %d", name, n, err, db.Scope(), got, want)
			}
		}
	}
}
