package explain

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/queries"
)

// cancelledOnceNarrowed is cancelled as soon as it is asked after the session's scope has changed.
type cancelledOnceNarrowed struct {
	context.Context
	cancel     func()
	isNarrowed func() bool
}

func (c cancelledOnceNarrowed) Done() <-chan struct{} {
	if c.isNarrowed() {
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
		ctx, cancel := context.WithCancel(t.Context())
		err := explain(cancelledOnceNarrowed{ctx, cancel, func() bool { return db.Scope() != scope }})
		cancel()
		if got := countRuns(); !errors.Is(err, context.Canceled) || db.Scope() != scope || got != want {
			t.Errorf("%s: %v, in the scope %v with %d runs; want %d", name, err, db.Scope(), got, want)
		}
	}
}
