package lake

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
)

// testdata/format-1 was written once and must never be written again. It has been
// through two ingests, a replacement, an expiry, a compaction and a vacuum.
func TestFrozenLakeOfFormat1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1")))
	l := openDir(t, dir)
	s := head(t, l)
	typed := []string{"runs typed 2026-03-02 synthetic-job"}
	undated := testRun{id: "undated"}
	same(t, slices.Sorted(slices.Values(append(rowsOf(newA, runB, undated), typed...))), contents(t, l))
	same(t, []SourceState{{Source: "gs://synthetic-ci", ReadUntil: tuesday.Time()}}, s.Sources())
	same(t, true, s.Expired(oldDay))

	runs := map[string]table.Run{}
	must(t, Read(t.Context(), s, table.Runs, s.Files("runs"), func(keys []table.Key, rows []table.Run) error {
		for i, key := range keys {
			rows[i].WriteID = ""
			runs[key.RunID] = rows[i]
		}
		return nil
	}))
	same(t, runOfEveryType, runs["typed"])

	newB := testRun{id: "b", day: monday, version: 2}
	ingest(t, l, newB)
	got(l.Compact(t.Context(), false))(t)
	got(l.Vacuum(t.Context(), 0, false))(t)
	same(t, slices.Sorted(slices.Values(append(rowsOf(newA, newB, undated), typed...))), contents(t, l))
}

var runOfEveryType = table.Run{
	Job: "synthetic-job", StartedAt: monday.Time().Add(90*time.Minute + time.Microsecond), DurationS: new(12.5),
	PR: 1207, IsSummary: true, Features: []string{"fips", "ipv6"},
}
