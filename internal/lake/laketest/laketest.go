// Package laketest writes rows into a lake for the tests of other packages.
package laketest

import (
	"path/filepath"
	"testing"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake"
)

// Run is one run to write. A zero Key.Day is taken from the run's start, and an
// empty Key.RunID from its job and build id.
type Run struct {
	Key    table.Key
	Rows   *table.Rows
	Events []table.Event
}

// New writes runs into a new lake and returns its folder.
func New(t testing.TB, runs ...Run) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "lake")
	Add(t, dir, runs...)
	return dir
}

// Add commits runs to the lake at a location, creating it if need be.
func Add(t testing.TB, location string, runs ...Run) {
	t.Helper()
	l, err := lake.Open(t.Context(), location, lake.Options{Create: true, CacheDir: t.TempDir()})
	check(t, err)
	head, err := l.Head(t.Context())
	check(t, err)
	w := l.NewWriter(head)
	for _, run := range runs {
		run.Rows.CountTests()
		staged := w.Stage()
		check(t, staged.Add(table.Events.Table, table.Events.Encode(run.Events)))
		for _, batch := range run.Rows.Batches() {
			check(t, staged.Add(batch.Table, batch.Record))
		}
		check(t, staged.Finish(t.Context(), run.key(), run.Rows.Run))
	}
	_, err = w.Commit(t.Context())
	check(t, err)
}

func (r Run) key() table.Key {
	key := r.Key
	if key.RunID == "" {
		key.RunID = r.Rows.Run.Job + "/" + r.Rows.Run.BuildID
	}
	if key.Day.IsZero() {
		key.Day = lake.DayOf(r.Rows.Run.StartedAt).Time()
	}
	return key
}

// Rows returns the keys and rows of a table in the newest version of a lake.
func Rows[T any](t testing.TB, location string, of table.Of[T]) (keys []table.Key, rows []T) {
	t.Helper()
	l, err := lake.Open(t.Context(), location, lake.Options{CacheDir: t.TempDir()})
	check(t, err)
	head, err := l.Head(t.Context())
	check(t, err)
	check(t, lake.Read(t.Context(), head, of, head.Files(of.Name), func(k []table.Key, r []T) error {
		keys, rows = append(keys, k...), append(rows, r...)
		return nil
	}))
	return keys, rows
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
