package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/pipeline/internal/provider"
	"github.com/flakehouse/flakehouse/pipeline/internal/source"
)

// foundRun is a run at some address, found without a lake and not yet read.
type foundRun struct {
	src *source.Source
	ref provider.Ref
}

// findRuns returns the runs at a path, a bucket address or a link, in order
// of address. As in an ingest, a bucket's jobs are searched DefaultWindow back.
func findRuns(ctx context.Context, from Source, opt Options) ([]foundRun, error) {
	src, err := opt.machine().OpenSource(ctx, from.spec(), opt.Limits)
	if err != nil {
		return nil, err
	}
	var runs []foundRun
	survey, err := src.Find(ctx, source.Query{Filter: from.scope(opt.clock()).Filter}, func(ref provider.Ref) { runs = append(runs, foundRun{src, ref}) })
	if err != nil {
		return nil, err
	}
	if len(survey.Unlisted) > 0 {
		return nil, fmt.Errorf("search %s: %w", src.Address(), survey.Unlisted[0].Err)
	}
	if at := slices.IndexFunc(runs, func(r foundRun) bool { return r.ref.Foremost }); at >= 0 && len(runs) > 1 {
		opt.logger().Info(fmt.Sprintf("the link leads to %d jobs and attempts, of which this is %s; for another, give its own link", len(runs), runs[at].ref.Identity.Job))
		return runs[at : at+1], nil
	}
	slices.SortFunc(runs, func(a, b foundRun) int { return strings.Compare(a.ref.Key, b.ref.Key) })
	return runs, nil
}

func (r foundRun) address() string { return r.src.URL(r.ref.Key) }

// id returns the run's id in any lake. Outside CI it reads the whole run to hash it.
func (r foundRun) id(ctx context.Context) (string, error) {
	identity, err := r.src.Identify(ctx, r.ref, nil)
	return identity.ID, err
}

// open lists the run's files, finished or not.
func (r foundRun) open(ctx context.Context) (*source.Run, error) {
	how := source.Reading{AllowUnfinished: true}
	if source.MayBePacked(r.ref) {
		identity, err := r.src.Identify(ctx, r.ref, nil)
		if err != nil {
			return nil, err
		}
		how.Packed = !identity.ByContent()
	}
	return r.src.Open(ctx, r.ref, how)
}
