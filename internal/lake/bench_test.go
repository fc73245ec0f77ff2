package lake

import (
	"fmt"
	"testing"

	"github.com/flakehouse/flakehouse/extract/table"
)

// BenchmarkLedger opens a lake of 100,000 runs over 100 days, as each ingest does first.
func BenchmarkLedger(b *testing.B) {
	const runs, runsPerDay = 100_000, 1000
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dir := b.TempDir()
	l, err := Open(b.Context(), dir, Options{Create: true})
	check(err)
	w := l.NewWriter(nil)
	for i := range runs {
		run := table.Run{Job: fmt.Sprint("periodic-synthetic-nightly-4.21-e2e-variant-", i%200), BuildID: fmt.Sprint(int64(i)<<32 + 2e18), Heavy: "failed"}
		run.Source = "gs://synthetic-ci/logs/" + run.Job + "/" + run.BuildID
		check(w.Stage().Finish(b.Context(), table.Key{RunID: run.Job + "/" + run.BuildID, Day: monday.Time().AddDate(0, 0, i/runsPerDay)}, run))
	}
	check(errorOf(w.Commit(b.Context())))
	for b.Loop() {
		l, err := Open(b.Context(), dir, Options{})
		check(err)
		head, err := l.Head(b.Context())
		check(err)
		ledger, err := head.Ledger(b.Context())
		check(err)
		if len(ledger) != runs {
			b.Fatalf("%d runs", len(ledger))
		}
	}
}
