package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/store"
)

// VerifyResult says what Verify read and what it found wrong.
type VerifyResult struct {
	Version  int64    `json:"version"`
	Files    int      `json:"files"`
	Bytes    int64    `json:"bytes"`
	Runs     int64    `json:"runs"`
	Problems []string `json:"problems"`
}

// Verify checks the newest version: that the log has no gap, that each file is
// there with the committed hash and rows, that run ids are unique, and that
// every row belongs to a run of its day. An error means that it could not tell.
func (l *Lake) Verify(ctx context.Context) (VerifyResult, error) {
	head, err := l.Head(ctx)
	if err != nil {
		return VerifyResult{}, err
	}
	files := head.manifest.Files
	result := VerifyResult{Version: head.version, Files: len(files), Bytes: totalBytes(files), Runs: totalRows(head.Files(table.Runs.Name))}
	if result.Problems, err = l.logGaps(ctx); err != nil {
		return VerifyResult{}, err
	}
	checked := make([]checkedFile, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.readers())
	for i, f := range files {
		group.Go(func() (err error) {
			checked[i], err = l.checkFile(ctx, f)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return VerifyResult{}, err
	}
	result.Problems = append(result.Problems, l.checkRuns(checked)...)
	return result, nil
}

func (l *Lake) logGaps(ctx context.Context) ([]string, error) {
	problems, want := []string{}, int64(0)
	for object, err := range l.store.List(ctx, store.ListOptions{Prefix: logPrefix}) {
		if err != nil {
			return nil, err
		}
		if version, ok := versionOf(object.Key); ok {
			if version != want {
				problems = append(problems, fmt.Sprintf("%s: versions %d to %d are missing, and log entries must never be deleted",
					l.store.URL(logPrefix), want, version-1))
			}
			want = version + 1
		}
	}
	return problems, nil
}

type checkedFile struct {
	File
	runs    []string
	problem string
}

func (l *Lake) checkFile(ctx context.Context, f File) (checkedFile, error) {
	// The store's copy is the one to check, whatever the cache holds.
	err := copyChecked(ctx, l.store, f, io.Discard)
	if errors.Is(err, fs.ErrNotExist) {
		return checkedFile{File: f, problem: l.store.URL(f.Path) + ": the file is missing"}, nil
	}
	if errors.Is(err, errChanged) {
		return checkedFile{File: f, problem: err.Error()}, nil
	}
	if err != nil {
		return checkedFile{}, err
	}
	runs, rows, err := l.runsIn(ctx, f)
	checked := checkedFile{File: f, runs: runs}
	if rows != f.Rows {
		checked.problem = fmt.Sprintf("%s: it has %d rows, not %d", l.store.URL(f.Path), rows, f.Rows)
	} else if f.Table == table.Runs.Name && int64(len(runs)) != rows {
		checked.problem = fmt.Sprintf("%s: it has %d rows for %d runs", l.store.URL(f.Path), rows, len(runs))
	}
	return checked, err
}

func (l *Lake) checkRuns(files []checkedFile) (problems []string) {
	dayOf, unreadable := map[string]Day{}, map[Day]bool{}
	for _, f := range files {
		if f.Table != table.Runs.Name {
			continue
		}
		unreadable[f.Day] = unreadable[f.Day] || f.runs == nil
		for _, id := range f.runs {
			if _, repeated := dayOf[id]; repeated {
				problems = append(problems, fmt.Sprintf("%s: run %q is in the runs table twice", l.store.URL(f.Path), id))
			}
			dayOf[id] = f.Day
		}
	}
	for _, f := range files {
		stray := slices.IndexFunc(f.runs, func(id string) bool {
			day, known := dayOf[id]
			return !known || day != f.Day
		})
		if stray >= 0 && !unreadable[f.Day] {
			f.problem = cmp.Or(f.problem, fmt.Sprintf("%s: it has rows of %q, which is no run of that day", l.store.URL(f.Path), f.runs[stray]))
		}
		if f.problem != "" {
			problems = append(problems, f.problem)
		}
	}
	return problems
}
