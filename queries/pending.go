package queries

import (
	"path"

	"github.com/flakehouse/flakehouse/internal/lake"
)

// Pending counts the runs of the period that ingest saw but could not add:
// those with no verdict yet, and those that could not be fetched. Only their
// job is known, so the filters on release and platform do not apply.
func (db *DB) Pending() (unfinished, unfetched int) {
	seen := map[[2]string]bool{}
	count := func(runs []lake.PendingRun) (n int) {
		for _, run := range runs {
			key := [2]string{run.Job, run.BuildID}
			matches, _ := path.Match(db.scope.Job, run.Job) // a bad glob matches nothing
			inPeriod := run.StartedAt.IsZero() || db.scope.Period.holds(dayOf(run.StartedAt))
			if !seen[key] && inPeriod && (matches || db.scope.Job == "") {
				seen[key] = true
				n++
			}
		}
		return n
	}
	for _, source := range db.snapshot.Sources() {
		unfinished += count(source.Unfinished)
		unfetched += count(source.Failed)
	}
	return unfinished, unfetched
}
