package lake

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
)

// Retention says how long after its day a run's rows are kept. Zero is for ever.
type Retention struct {
	// Runs applies to every table.
	Runs time.Duration
	// Events applies to the events table alone, where it is the shorter.
	Events time.Duration
}

// ExpireResult says what Expire dropped, or on a dry run would drop.
type ExpireResult struct {
	Runs   int64 `json:"runs"`
	Events int64 `json:"events"`
	Files  int   `json:"files"`
	Bytes  int64 `json:"bytes"`
	// RunsFrom and EventsFrom are the first days kept, or "" for all days.
	RunsFrom   Day `json:"runs_from,omitempty"`
	EventsFrom Day `json:"events_from,omitempty"`
}

// Expire drops whole days that are past their retention, and marks the lake so
// that no ingest brings them back. The mark only rises. Vacuum frees the room.
func (l *Lake) Expire(ctx context.Context, keep Retention, dryRun bool) (ExpireResult, error) {
	if keep.Runs < 0 || keep.Events < 0 {
		return ExpireResult{}, errors.New("a retention cannot be negative")
	}
	var result ExpireResult
	_, err := l.commit(ctx, "expire", func(head *Snapshot) (*change, error) {
		marks := logEntry{RetainFrom: map[string]Day{}}
		maps.Copy(marks.RetainFrom, head.entry.RetainFrom)
		for name, age := range map[string]time.Duration{table.Runs.Name: keep.Runs, table.Events.Name: keep.Events} {
			if age > 0 {
				marks.RetainFrom[name] = max(marks.RetainFrom[name], DayOf(l.now().Add(-age)))
			}
		}
		old := head.filesWhere(func(f File) bool { return !marks.admits(f.Table, f.Day) })
		result = summarizeExpiry(old, marks)
		if dryRun || maps.Equal(marks.RetainFrom, head.entry.RetainFrom) {
			return nil, nil
		}
		return &change{remove: old, retainFrom: marks.RetainFrom}, nil
	})
	return result, err
}

func summarizeExpiry(old []File, marks logEntry) ExpireResult {
	result := ExpireResult{
		Files: len(old), Bytes: totalBytes(old),
		RunsFrom: marks.firstDay(table.Runs.Name), EventsFrom: marks.firstDay(table.Events.Name),
	}
	for _, f := range old {
		switch f.Table {
		case table.Runs.Name:
			result.Runs += f.Rows
		case table.Events.Name:
			result.Events += f.Rows
		}
	}
	return result
}
