package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/internal/store"
)

// VacuumResult says what Vacuum deleted, or on a dry run would delete.
type VacuumResult struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Floor is the oldest version that stays readable.
	Floor int64 `json:"floor"`
}

// Vacuum deletes the files that no version of the last grace period names.
// It first commits that period's oldest version as the floor, which fences any
// writer still holding such a file, so a wrong clock cannot damage the head.
func (l *Lake) Vacuum(ctx context.Context, grace time.Duration, dryRun bool) (VacuumResult, error) {
	if grace < 0 {
		return VacuumResult{}, errors.New("a grace period cannot be negative")
	}
	for {
		head, err := l.Head(ctx)
		if err != nil {
			return VacuumResult{}, err
		}
		if result, err := l.vacuumFrom(ctx, head, grace, dryRun); !l.overtaken(ctx, head, err) {
			return result, err
		}
	}
}

func (l *Lake) vacuumFrom(ctx context.Context, head *Snapshot, grace time.Duration, dryRun bool) (VacuumResult, error) {
	floor, err := l.headAsOf(ctx, head, l.now().Add(-grace))
	if err != nil {
		return VacuumResult{}, err
	}
	garbage, err := l.filesBefore(ctx, head, floor)
	if err == nil {
		err = l.spareNamed(ctx, garbage, floor, head.version)
	}
	if err == nil && !dryRun && len(garbage) > 0 {
		err = l.collect(ctx, garbage, floor, head.version)
	}
	if err != nil {
		return VacuumResult{}, fmt.Errorf("vacuum: %w", err)
	}
	result := VacuumResult{Files: len(garbage), Floor: floor}
	for _, size := range garbage {
		result.Bytes += size
	}
	return result, nil
}

// headAsOf returns the version that was the newest at a time, and at least the floor.
func (l *Lake) headAsOf(ctx context.Context, head *Snapshot, at time.Time) (int64, error) {
	version := head.version
	for ; version > head.entry.Floor; version-- {
		entry, err := l.entryAt(ctx, version)
		if err != nil || !entry.Time.After(at) {
			return version, err
		}
	}
	return version, nil
}

// filesBefore returns the size of each file of the lake's own that was begun
// before a version. It refuses a lake that lacks a live file, since a
// superseded one may then be the last copy of those rows.
func (l *Lake) filesBefore(ctx context.Context, head *Snapshot, floor int64) (map[string]int64, error) {
	old, missing := map[string]int64{}, pathSet(head.manifest.Files)
	for _, prefix := range []string{logPrefix, manifestPrefix, dataPrefix} {
		for object, err := range l.store.List(ctx, store.ListOptions{Prefix: prefix}) {
			if err != nil {
				return nil, err
			}
			delete(missing, object.Key)
			name := finalName(object.Key)
			begun, owned := baseOf(name)
			if name != object.Key && !owned {
				begun, owned = versionOf(name) // a killed writer's draft of a log entry, never the entry
			}
			if owned && begun < floor {
				old[object.Key] = object.Size
			}
		}
	}
	if len(missing) > 0 {
		return nil, l.damaged(slices.Min(slices.Collect(maps.Keys(missing))), fs.ErrNotExist)
	}
	return old, nil
}

// spareNamed takes out of garbage whatever some version in a range names.
func (l *Lake) spareNamed(ctx context.Context, garbage map[string]int64, first, last int64) error {
	for version := first; version <= last; version++ {
		s, err := l.snapshotAt(ctx, version)
		if err != nil {
			return err
		}
		delete(garbage, s.entry.Manifest)
		for _, f := range s.manifest.Files {
			delete(garbage, f.Path)
		}
	}
	return nil
}

// collect raises the floor, spares what was committed after version checked, and deletes the rest.
func (l *Lake) collect(ctx context.Context, garbage map[string]int64, floor, checked int64) error {
	fenced, err := l.commit(ctx, "vacuum", func(head *Snapshot) (*change, error) {
		if head.entry.Floor >= floor {
			return nil, nil
		}
		return &change{floor: floor}, nil
	})
	if err != nil {
		return err
	}
	if err := l.spareNamed(ctx, garbage, checked+1, fenced.version); err != nil {
		return err
	}
	deletes, ctx := errgroup.WithContext(ctx)
	deletes.SetLimit(parallelTransfers)
	for _, key := range slices.Sorted(maps.Keys(garbage)) {
		deletes.Go(func() error { return l.store.Delete(ctx, key) })
	}
	return deletes.Wait()
}
