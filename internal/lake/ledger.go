package lake

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/extract/table"
)

// Entry is what the runs table says about how a run was read.
type Entry struct {
	RunID            string
	Day              Day
	Job              string
	BuildID          string
	Source           string
	Fingerprint      string
	ExtractorVersion int64
	Heavy            string
	WriteID          string
	StartedAt        time.Time
	Result           table.Result
	InstallResult    table.Result
}

var ledgerColumns = []string{
	"run_id", "job", "build_id", "source", "fingerprint", "extractor_version", "heavy", "write_id", "started_at", "result", "install_result",
}

// Ledger returns every run by its id. The map is shared: do not change it.
func (s *Snapshot) Ledger(ctx context.Context) (map[string]Entry, error) {
	s.ledgerMu.Lock()
	defer s.ledgerMu.Unlock()
	if s.ledger == nil {
		ledger := make(map[string]Entry, totalRows(s.Files(table.Runs.Name)))
		if err := s.eachEntry(ctx, func(e *Entry) { ledger[e.RunID] = *e }); err != nil {
			return nil, err
		}
		s.ledger = ledger
	}
	return s.ledger, nil
}

// entries returns the part of the ledger that is about the given runs.
func (s *Snapshot) entries(ctx context.Context, ids map[string]bool) (map[string]Entry, error) {
	found := map[string]Entry{}
	if len(ids) == 0 {
		return found, nil
	}
	err := s.eachEntry(ctx, func(e *Entry) {
		if ids[e.RunID] {
			found[e.RunID] = *e
		}
	})
	return found, err
}

// ledgerFiles remembers the runs files last read, so a commit reads only new ones.
type ledgerFiles struct {
	sync.Mutex
	byPath map[string][]Entry
}

func (s *Snapshot) eachEntry(ctx context.Context, each func(*Entry)) error {
	memory := &s.lake.ledger
	memory.Lock()
	defer memory.Unlock()
	files := s.Files(table.Runs.Name)
	entries := make([][]Entry, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.lake.readers())
	for i, f := range files {
		if entries[i] = memory.byPath[f.Path]; entries[i] == nil {
			group.Go(func() (err error) {
				entries[i], err = s.lake.readEntries(ctx, f)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	memory.byPath = make(map[string][]Entry, len(files))
	for i, f := range files {
		memory.byPath[f.Path] = entries[i]
		for j := range entries[i] {
			each(&entries[i][j])
		}
	}
	return nil
}

// readers is how many small files to read at once.
func (l *Lake) readers() int {
	if l.cache != nil {
		return parallelTransfers
	}
	return runtime.GOMAXPROCS(0)
}

func (l *Lake) readEntries(ctx context.Context, f File) ([]Entry, error) {
	entries := make([]Entry, 0, f.Rows)
	err := l.scan(ctx, f, ledgerColumns, func(batch arrow.RecordBatch) error {
		id, job, build := textOf(batch, "run_id"), textOf(batch, "job"), textOf(batch, "build_id")
		source, fingerprint := textOf(batch, "source"), textOf(batch, "fingerprint")
		heavy, write, install := textOf(batch, "heavy"), textOf(batch, "write_id"), textOf(batch, "install_result")
		result := textOf(batch, "result")
		starts, _ := columnOf(batch, "started_at").(*array.Timestamp)
		versions, _ := columnOf(batch, "extractor_version").(*array.Int64)
		for row := range int(batch.NumRows()) {
			e := Entry{
				RunID: id(row), Day: f.Day, Job: job(row), BuildID: build(row), Source: source(row), Fingerprint: fingerprint(row),
				Heavy: heavy(row), WriteID: write(row), Result: table.Result(result(row)), InstallResult: table.Result(install(row)),
			}
			if starts != nil && starts.IsValid(row) {
				e.StartedAt = time.UnixMicro(int64(starts.Value(row))).UTC()
			}
			if versions != nil && versions.IsValid(row) {
				e.ExtractorVersion = versions.Value(row)
			}
			entries = append(entries, e)
		}
		return nil
	})
	return entries, err
}

func columnOf(batch arrow.RecordBatch, name string) arrow.Array {
	if at := batch.Schema().FieldIndices(name); len(at) > 0 {
		return batch.Column(at[0])
	}
	return nil
}

// textOf reads a text column by row, as "" where it is NULL or absent. The
// strings outlive the batch, and share one allocation.
func textOf(batch arrow.RecordBatch, name string) func(row int) string {
	values, ok := columnOf(batch, name).(*array.String)
	if !ok || values.NullN() == values.Len() {
		return func(int) string { return "" }
	}
	text, offsets := string(values.ValueBytes()), values.ValueOffsets()
	return func(row int) string { return text[offsets[row]-offsets[0] : offsets[row+1]-offsets[0]] }
}
