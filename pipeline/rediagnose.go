package pipeline

import (
	"context"
	"slices"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/diagnose"
	"github.com/flakehouse/flakehouse/internal/lake"
)

// Rediagnosis is what diagnosing a lake's failed runs again came to.
type Rediagnosis struct {
	// Runs counts the failed runs; Changed those whose findings are now others; NewCause those whose first finding is.
	Runs, Changed, NewCause int
	// FirstByRule counts, by rule id, the runs in which that rule's finding ranks first.
	FirstByRule map[string]int
}

// Rediagnose applies the built-in rules and opt.Rules to the evidence that the
// lake keeps, with no download. With opt.DryRun it only counts.
func Rediagnose(ctx context.Context, opt Options) (Rediagnosis, error) {
	result := Rediagnosis{FirstByRule: map[string]int{}}
	rules, err := diagnose.Load(opt.Rules...)
	if err != nil {
		return result, err
	}
	l, err := lake.Open(ctx, opt.Lake, lake.Options{CacheDir: opt.CacheDir, CacheBytes: opt.CacheBytes})
	if err != nil {
		return result, err
	}
	head, err := l.Head(ctx)
	if err != nil {
		return result, err
	}
	_, err = l.ReplaceFindings(ctx, head, func(day lake.Day) (map[string][]table.Finding, error) {
		changes, err := result.addDay(ctx, head, day, rules)
		if opt.DryRun {
			return nil, err
		}
		return changes, err
	})
	return result, err
}

func (r *Rediagnosis) addDay(ctx context.Context, head *lake.Snapshot, day lake.Day, rules *diagnose.Rules) (map[string][]table.Finding, error) {
	runs, err := readByRun(ctx, head, table.Runs, day, func(run *table.Run) bool { return run.Result.Failed() })
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	evidence, err := readByRun(ctx, head, table.Evidences, day, func(e *table.Evidence) bool { return e.Sample != "" && !e.Recovered && !e.Aside })
	if err != nil {
		return nil, err
	}
	stored, err := readByRun(ctx, head, table.Findings, day, func(*table.Finding) bool { return true })
	if err != nil {
		return nil, err
	}
	changes := map[string][]table.Finding{}
	for id, run := range runs {
		findings := rules.Findings(run[0], evidence[id])
		if r.Runs++; !run[0].IsSummary {
			r.FirstByRule[findings[0].Rule]++
		}
		if !slices.Equal(findings, stored[id]) {
			changes[id] = findings
			r.Changed++
		}
		if len(stored[id]) == 0 || stored[id][0].CauseID != findings[0].CauseID {
			r.NewCause++
		}
	}
	return changes, nil
}

func readByRun[T any](ctx context.Context, head *lake.Snapshot, of table.Of[T], day lake.Day, keep func(*T) bool) (map[string][]T, error) {
	byRun := map[string][]T{}
	return byRun, lake.Read(ctx, head, of, head.FilesOn(of.Name, day), func(keys []table.Key, rows []T) error {
		for i := range rows {
			if keep(&rows[i]) {
				byRun[keys[i].RunID] = append(byRun[keys[i].RunID], rows[i])
			}
		}
		return nil
	})
}
