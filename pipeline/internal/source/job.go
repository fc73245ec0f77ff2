package source

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/internal/store"
)

// counterSlack allows for runs that started out of the order of their counters.
const counterSlack = 24 * time.Hour

// jobListing is what has been seen of a folder that may be a Prow job's.
type jobListing struct {
	dir       string
	path      string // with what lies above the store's root
	pointers  bool
	snowflake bool // any build id that holds a time, in the window or not
	latest    bool
	counters  []Ref
	others    []string // subfolders that are not named like builds
}

// job finds the runs in a Prow job's folder, if that is what dir is.
func (w *walk) job(ctx context.Context, dir string) (isJob bool, err error) {
	path := w.path(dir)
	wanted := w.filter.AdmitsJob(baseName(path))
	if !wanted && w.Remote() {
		return true, nil
	}
	job := &jobListing{dir: dir, path: path, pointers: isPointerDir(parent(path))}
	if err := w.listJob(ctx, job, wanted); err != nil {
		return false, err
	}
	if isJob, err = w.isJob(ctx, job); !isJob || !wanted {
		return isJob, err
	}
	for _, ref := range w.countersInWindow(ctx, job.counters) {
		w.emit(ref)
	}
	w.visitAll(ctx, job.others)
	return true, nil
}

// listJob starts at the first build id of the window. Counters can sort before
// that offset, so it looks there too unless the job has shown itself to use none.
func (w *walk) listJob(ctx context.Context, job *jobListing, emit bool) error {
	recent := store.ListOptions{Prefix: job.dir, Shallow: true}
	if first := firstBuildAt(w.filter.Since); first != "" {
		recent.StartAt = job.dir + first
	}
	if err := w.listBuilds(ctx, job, recent, emit); err != nil {
		return err
	}
	if recent.StartAt == "" || (job.snowflake && len(job.counters) == 0) {
		return nil
	}
	return w.listBuilds(ctx, job, store.ListOptions{Prefix: job.dir, Shallow: true, EndBefore: recent.StartAt}, emit)
}

func (w *walk) listBuilds(ctx context.Context, job *jobListing, part store.ListOptions, emit bool) error {
	for entry, err := range w.store.List(ctx, part) {
		if err != nil {
			return err
		}
		ref, isBuild := job.add(entry)
		issued := ref.IssuedAt()
		switch {
		case !isBuild:
		case issued.IsZero():
			job.counters = append(job.counters, ref)
		case emit && w.filter.AdmitsStart(issued):
			job.snowflake = true
			w.emit(ref)
		default:
			job.snowflake = true
			if len(job.counters) == 0 && (!emit || part.EndBefore != "" || w.filter.tooLate(issued)) {
				return nil // nothing wanted follows
			}
		}
	}
	return nil
}

func (j *jobListing) add(entry store.Object) (ref Ref, isBuild bool) {
	name := baseName(entry.Key)
	switch {
	case entry.Key == j.dir:
	case name == latestBuild:
		j.latest = true
	case j.pointers && !entry.IsPrefix && isPointer(j.path+name):
		return Ref{Kind: ProwPointer, Key: entry.Key}, true
	case !j.pointers && isNumber(name) && entry.IsPrefix:
		return Ref{Kind: ProwRun, Key: entry.Key}, true
	case entry.IsPrefix:
		j.others = append(j.others, entry.Key)
	}
	return Ref{}, false
}

// isJob tells a job with counters from, say, logs/web/2026/ by looking into a few builds.
func (w *walk) isJob(ctx context.Context, job *jobListing) (bool, error) {
	if job.snowflake || job.latest || (len(job.counters) > 0 && (job.pointers || isPullJobDir(job.path))) {
		return true, nil
	}
	for _, ref := range job.counters[:min(3, len(job.counters))] {
		if build, err := w.list(ctx, ref.Key); err != nil || build.isProwRun() {
			return err == nil, err
		}
	}
	return false, nil
}

// countersInWindow narrows a job's builds by bisection, so that years of old
// runs cost a few requests. A build whose start cannot be read narrows nothing.
func (w *walk) countersInWindow(ctx context.Context, builds []Ref) []Ref {
	slices.SortFunc(builds, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(len(a.Key), len(b.Key)), strings.Compare(a.Key, b.Key))
	})
	if !w.Remote() {
		return builds
	}
	start := func(i int) time.Time {
		identity, _ := w.Identify(ctx, builds[i])
		return identity.Start
	}
	if since := w.filter.Since; !since.IsZero() {
		builds = builds[sort.Search(len(builds), func(i int) bool {
			started := start(i)
			return started.IsZero() || started.After(since.Add(-counterSlack))
		}):]
	}
	if until := w.filter.Until; !until.IsZero() {
		builds = builds[:sort.Search(len(builds), func(i int) bool { return start(i).After(until.Add(counterSlack)) })]
	}
	return builds
}
