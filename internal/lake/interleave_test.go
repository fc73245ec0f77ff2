package lake

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
	"time"
)

// racing returns a lake whose first commit finds that meanwhile has run just before it, and the lake that meanwhile used.
func racing(t *testing.T, setup, meanwhile func(*Lake)) (paused, other *Lake) {
	s := newMemStore()
	other = openOn(t, s)
	setup(other)
	return openOn(t, pausedAt(s, "create", logPrefix, func() { meanwhile(other) })), other
}

func TestTwoIngestsOfOneRun(t *testing.T) {
	theirs := testRun{id: "a", day: monday, version: 1, note: "theirs"}
	paused, other := racing(t, func(*Lake) {}, func(l *Lake) { ingest(t, l, theirs) })
	same(t, CommitResult{Version: 2, Added: []string{"b"}, Skipped: []string{"a"}}, ingest(t, paused, runA, runB))
	wantRuns(t, other, theirs, runB)
}

func TestNewerExtractorsWinInEitherOrder(t *testing.T) {
	for _, order := range [][2]testRun{{runA, newA}, {newA, runA}} {
		paused, other := racing(t, func(*Lake) {}, func(l *Lake) { ingest(t, l, order[0]) })
		ingest(t, paused, order[1])
		wantRuns(t, other, newA)
	}
}

func TestReplaceAgainstCompact(t *testing.T) {
	setup := func(l *Lake) {
		ingest(t, l, runA)
		ingest(t, l, runB)
	}
	replace := func(l *Lake) { ingest(t, l, newA) }
	compact := func(l *Lake) { same(t, 4, got(l.Compact(t.Context(), false))(t).Partitions) }
	for _, order := range [][2]func(*Lake){{replace, compact}, {compact, replace}} {
		paused, other := racing(t, setup, order[0])
		order[1](paused)
		wantRuns(t, other, newA, runB)
	}
}

func TestCompactKeepsWhatWasAddedMeanwhile(t *testing.T) {
	late := testRun{id: "late", day: monday}
	paused, other := racing(t, func(l *Lake) {
		ingest(t, l, runA)
		ingest(t, l, runB)
	}, func(l *Lake) { ingest(t, l, late) })
	got(paused.Compact(t.Context(), false))(t)
	wantRuns(t, other, runA, runB, late)
}

func TestIngestAgainstRetention(t *testing.T) {
	paused, other := racing(t, func(*Lake) {}, func(l *Lake) {
		got(l.Expire(t.Context(), Retention{Runs: 4 * week, Events: day}, false))(t)
	})
	result := ingest(t, paused, testRun{id: "old", day: oldDay}, runA, runC)
	same(t, []string{"old"}, result.Expired)
	want := slices.DeleteFunc(rowsOf(runA, runC), func(row string) bool { return row == "events a 2026-03-02 v1" })
	same(t, want, contents(t, other))
}

func TestWriterPausedAcrossVacuum(t *testing.T) {
	paused, other := racing(t, func(*Lake) {}, func(l *Lake) {
		ingest(t, l, runB)
		if deleted := got(l.Vacuum(t.Context(), 0, false))(t).Files; deleted < 4 {
			t.Errorf("vacuum deleted %d files, so not the paused writer's", deleted)
		}
	})
	same(t, []string{"a"}, ingest(t, paused, runA).Added)
	wantRuns(t, other, runA, runB)
}

func TestVacuumSparesWhatWasCommittedAsItRan(t *testing.T) {
	var sealed Sealed
	paused, other := racing(t, func(l *Lake) {
		sealed = got(got(prepare(t.Context(), l, runA))(t).Seal(t.Context()))(t)
		ingest(t, l, runB)
	}, func(l *Lake) { got(l.CommitSealed(t.Context(), sealed))(t) })
	got(paused.Vacuum(t.Context(), 0, false))(t)
	wantRuns(t, other, runA, runB)
}

func TestSealedBatchIsFencedByVacuum(t *testing.T) {
	l := openOn(t, newMemStore())
	sealed := got(got(prepare(t.Context(), l, runA))(t).Seal(t.Context()))(t)
	ingest(t, l, runB)
	got(l.Vacuum(t.Context(), 0, false))(t)
	if _, err := l.CommitSealed(t.Context(), sealed); !errors.Is(err, ErrFenced) {
		t.Fatalf("got %v", err)
	}
	wantRuns(t, l, runB)
}

func TestReaderAcrossCompactAndVacuum(t *testing.T) {
	dir := t.TempDir()
	l := openDir(t, dir)
	ingest(t, l, runA)
	ingest(t, l, runB)
	reader := head(t, openDir(t, dir))
	after := func(days time.Duration) *Lake { return got(Open(t.Context(), dir, options(t, days*day)))(t) }

	got(after(30).Compact(t.Context(), false))(t)
	got(after(36).Vacuum(t.Context(), week, false))(t)
	same(t, rowsOf(runA, runB), got(describeRows(t.Context(), reader))(t))

	got(after(38).Vacuum(t.Context(), week, false))(t)
	if _, err := describeRows(t.Context(), reader); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("past the grace period the old files remain: %v", err)
	}
	wantRuns(t, l, runA, runB)
}

func TestAnotherVacuumIsNotTakenForDamage(t *testing.T) {
	for _, pause := range [][2]string{{"get", manifestPrefix}, {"list", dataPrefix}, {"get", dataPrefix}} {
		s := newMemStore()
		other := openOn(t, s)
		ingest(t, other, runA)
		ingest(t, other, runB)
		paused := openOn(t, pausedAt(s, pause[0], pause[1], func() {
			got(other.Compact(t.Context(), false))(t)
			got(other.Vacuum(t.Context(), 0, false))(t)
		}))
		got(paused.Vacuum(t.Context(), week, false))(t)
		got(paused.Compact(t.Context(), false))(t)
		wantRuns(t, paused, runA, runB)
	}
}

func TestRaceToCreate(t *testing.T) {
	for _, pause := range [][2]string{{"list", manifestPrefix}, {"create", manifestPrefix}, {"create", logPrefix}} {
		s := newMemStore()
		l := openOn(t, pausedAt(s, pause[0], pause[1], func() { ingest(t, openOn(t, s), runA) }))
		wantRuns(t, l, runA)
	}
}
