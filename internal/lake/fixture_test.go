package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/store"
)

const (
	day  = 24 * time.Hour
	week = 7 * day

	oldDay    Day = "2026-01-05"
	monday    Day = "2026-03-02"
	tuesday   Day = "2026-03-03"
	testToday Day = "2026-03-04"
)

// testRun has rows in four tables, each marked with its extractor version and note.
type testRun struct {
	id       string
	day      Day
	version  int64
	heavy    string
	note     string
	replaces []string
}

func (r testRun) finish(ctx context.Context, w *Writer) error {
	mark := fmt.Sprint("v", r.version, r.heavy, r.note)
	rows := table.Rows{
		Run:      table.Run{Job: mark, ExtractorVersion: r.version, Heavy: r.heavy, Features: []string{"fips"}},
		Tests:    []table.Test{{Message: mark}},
		Findings: []table.Finding{{Message: mark}},
	}
	staged := w.Stage()
	err := staged.Add(table.Events.Table, table.Events.Encode([]table.Event{{Line: 1, Message: mark}, {Line: 2, Message: mark}}))
	for _, batch := range rows.Batches() {
		err = errors.Join(err, staged.Add(batch.Table, batch.Record))
	}
	return errors.Join(err, staged.Finish(ctx, table.Key{RunID: r.id, Day: r.day.Time()}, rows.Run, r.replaces...))
}

// rowsOf is what contents gives for a lake of just these runs.
func rowsOf(runs ...testRun) []string {
	var rows []string
	for _, r := range runs {
		for _, name := range []string{"runs", "tests", "findings", "events", "events"} {
			rows = append(rows, fmt.Sprint(name, " ", r.id, " ", r.day, " v", r.version, r.heavy, r.note))
		}
	}
	slices.Sort(rows)
	return rows
}

func prepare(ctx context.Context, l *Lake, runs ...testRun) (*Writer, error) {
	head, err := l.Head(ctx)
	if err != nil {
		return nil, err
	}
	w := l.NewWriter(head)
	for _, r := range runs {
		err = errors.Join(err, r.finish(ctx, w))
	}
	return w, err
}

func tryIngest(ctx context.Context, l *Lake, runs ...testRun) (CommitResult, error) {
	w, err := prepare(ctx, l, runs...)
	if err != nil {
		return CommitResult{}, err
	}
	return w.Commit(ctx)
}

func ingest(t *testing.T, l *Lake, runs ...testRun) CommitResult {
	t.Helper()
	return got(tryIngest(t.Context(), l, runs...))(t)
}

func options(t *testing.T, age time.Duration) Options {
	return Options{Create: true, CacheDir: t.TempDir(), Now: func() time.Time { return testToday.Time().Add(age) }}
}

// openOn opens a lake as another process would, on testToday.
func openOn(t *testing.T, s store.Store) *Lake {
	t.Helper()
	return got(OpenStore(t.Context(), s, options(t, 0)))(t)
}

func openDir(t *testing.T, dir string) *Lake {
	t.Helper()
	return openOn(t, got(store.OpenDir(dir))(t))
}

func head(t *testing.T, l *Lake) *Snapshot {
	t.Helper()
	return got(l.Head(t.Context()))(t)
}

// contents verifies the lake and describes each row of its head.
func contents(t *testing.T, l *Lake) []string {
	t.Helper()
	if problems := got(l.Verify(t.Context()))(t).Problems; len(problems) > 0 {
		t.Fatalf("verify: %q", problems)
	}
	return got(describeRows(t.Context(), head(t, l)))(t)
}

func describeRows(ctx context.Context, s *Snapshot) (rows []string, err error) {
	for _, f := range s.manifest.Files {
		err = errors.Join(err, s.lake.scan(ctx, f, nil, func(batch arrow.RecordBatch) error {
			id, job, message := textOf(batch, "run_id"), textOf(batch, "job"), textOf(batch, "message")
			for row := range int(batch.NumRows()) {
				day := strings.TrimSuffix(columnOf(batch, "day").ValueStr(row), "(null)")
				rows = append(rows, fmt.Sprint(f.Table, " ", id(row), " ", day, " ", job(row), message(row)))
			}
			return nil
		}))
	}
	slices.Sort(rows)
	return rows, err
}

func wantRuns(t *testing.T, l *Lake, runs ...testRun) {
	t.Helper()
	same(t, rowsOf(runs...), contents(t, l))
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// got unwraps a result that must not be an error: got(f())(t).
func got[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}
