package source

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/flakehouse/flakehouse/internal/store"
)

const parallelListings = 64

// Survey is what a search for runs met besides them.
type Survey struct {
	// Unlisted are the folders that could not be listed, and may hold more runs.
	Unlisted []Unlisted
	// PassedOver are the addresses beside a bucket's Prow layout, which were not searched.
	PassedOver []string
}

// Unlisted is a folder whose listing failed.
type Unlisted struct {
	Address string
	Err     error
}

// Find calls found for each run that the filter may admit, one call at a time
// and in no fixed order. It fails only if the source itself cannot be listed.
func (s *Source) Find(ctx context.Context, filter Filter, found func(Ref)) (Survey, error) {
	top, err := s.named(ctx)
	if err != nil {
		return Survey{}, err
	}
	w := &walk{Source: s, filter: filter, top: top.Key, found: found, slots: make(chan struct{}, parallelListings)}
	switch {
	case top.IsPrefix:
		_, err = w.visit(ctx, top.Key)
	case isPointer(s.path(top.Key)):
		found(Ref{Kind: ProwPointer, Key: top.Key})
	default:
		w.file(top)
	}
	if err == nil {
		err = ctx.Err()
	}
	slices.SortFunc(w.survey.Unlisted, func(a, b Unlisted) int { return strings.Compare(a.Address, b.Address) })
	return w.survey, err
}

// FilterFor returns the part of a filter that applies to one run.
func (s *Source) FilterFor(ref Ref, filter Filter) Filter {
	if ref.Kind != ProwRun && ref.Kind != ProwPointer || strings.TrimSuffix(ref.Key, "/") == s.at.key {
		return filter.Stated()
	}
	return filter
}

// walk is one search. It lists a level at a time, and stops at the first
// folder that is a run, so it never lists the objects within runs.
type walk struct {
	*Source
	filter Filter
	top    string
	slots  chan struct{}

	mu     sync.Mutex
	found  func(Ref)
	survey Survey
}

func (w *walk) emit(ref Ref) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found(ref)
}

// visit searches one folder and reports whether it held Prow jobs.
func (w *walk) visit(ctx context.Context, dir string) (prow bool, err error) {
	if mayBeJobDir(w.path(dir)) {
		if isJob, err := w.job(ctx, dir); isJob || err != nil {
			return isJob, err
		}
	}
	listed, err := w.list(ctx, dir)
	if err != nil {
		return false, err
	}
	if len(listed.entries) == 0 && dir == w.top && dir != "" && w.Remote() {
		return false, w.errMissing()
	}
	kind, isRun, err := w.recognise(ctx, dir, listed)
	switch {
	case err != nil || listed.isLake():
		return false, err
	case isRun:
		if kind == ProwRun || kind == StrayProwRun || w.mayBeRecent(dir, listed.entries...) {
			w.emit(Ref{Kind: kind, Key: dir})
		}
		return false, nil
	case listed.has(latestBuild) && !mayBeJobDir(listed.path):
		return w.job(ctx, dir)
	}
	return w.descend(ctx, listed), nil
}

// recognise says whether a folder is one run.
func (w *walk) recognise(ctx context.Context, dir string, listed folder) (kind Kind, isRun bool, err error) {
	_, isSnowflake := issuedAt(baseName(listed.path))
	inJob := isNumber(baseName(listed.path)) && mayBeJobDir(parent(listed.path))
	switch {
	case listed.isZuulBuild():
		return ZuulBuild, true, nil
	case inJob && (isSnowflake || listed.isProwRun()):
		return ProwRun, true, nil
	case listed.isProwRun():
		return StrayProwRun, true, nil
	case listed.isInstall() || listed.isLogBundle() || listed.isMustGather():
		return LogFolder, true, nil
	}
	for _, sign := range deepSigns {
		if listed.has(sign.subfolder) {
			if inner, err := w.list(ctx, dir+sign.subfolder); err != nil || inner.has(sign.names...) {
				return LogFolder, err == nil, err
			}
		}
	}
	return 0, false, nil
}

// descend searches what a folder holds.
func (w *walk) descend(ctx context.Context, listed folder) (prow bool) {
	if baseName(listed.path) == "pr-logs" && listed.has("directory/") && listed.has("pull/") {
		return w.presubmits(ctx, parent(listed.entries[0].Key))
	}
	var layout, others []string
	var files []store.Object
	for _, entry := range listed.entries {
		switch name := baseName(entry.Key); {
		case isClutter(entry.Key):
		case !entry.IsPrefix:
			files = append(files, entry)
		case name == "logs" || name == "pr-logs":
			layout = append(layout, entry.Key)
		default:
			others = append(others, entry.Key)
		}
	}
	prow = w.visitAll(ctx, layout)
	if prow && w.Remote() { // a CI bucket's other prefixes may hold millions of objects
		w.passOver(others, files)
		return true
	}
	for _, file := range files {
		if !prow || !strings.HasPrefix(baseName(file.Key), "README") {
			w.file(file)
		}
	}
	return w.visitAll(ctx, others) || prow
}

// presubmits searches a pr-logs folder. In a bucket, the pointers spare a
// listing for each pull request and job; only batch runs have none.
func (w *walk) presubmits(ctx context.Context, dir string) bool {
	if w.Remote() {
		w.visitAll(ctx, []string{dir + "directory/", dir + "pull/batch/"})
	} else {
		w.visitAll(ctx, []string{dir + "pull/"})
	}
	return true
}

// visitAll searches folders side by side, and notes those that it cannot list.
func (w *walk) visitAll(ctx context.Context, dirs []string) bool {
	var prow atomic.Bool
	var running sync.WaitGroup
	for _, dir := range dirs {
		search := func() {
			held, err := w.visit(ctx, dir)
			if held || (err != nil && mayBeJobDir(w.path(dir))) {
				prow.Store(true)
			}
			if err != nil && ctx.Err() == nil {
				w.mu.Lock()
				defer w.mu.Unlock()
				w.survey.Unlisted = append(w.survey.Unlisted, Unlisted{Address: w.URL(dir), Err: err})
			}
		}
		select {
		case <-ctx.Done():
		case w.slots <- struct{}{}:
			running.Go(func() { defer func() { <-w.slots }(); search() })
		default: // waiting for a slot could deadlock, since parents hold theirs
			search()
		}
	}
	running.Wait()
	return prow.Load()
}

func (w *walk) passOver(dirs []string, files []store.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, dir := range dirs {
		w.survey.PassedOver = append(w.survey.PassedOver, w.URL(dir))
	}
	for _, file := range files {
		w.survey.PassedOver = append(w.survey.PassedOver, w.URL(file.Key))
	}
}

func (w *walk) file(object store.Object) {
	if w.mayBeRecent(object.Key, object) {
		w.emit(Ref{Kind: LogFile, Key: object.Key, Size: object.Size, Version: object.Version})
	}
}

// mayBeRecent rules out a run whose files were all uploaded before the window.
// A local file's time says too little for that.
func (w *walk) mayBeRecent(key string, entries ...store.Object) bool {
	files := slices.DeleteFunc(slices.Clone(entries), func(entry store.Object) bool { return entry.IsPrefix })
	return !w.Remote() || key == w.top || len(files) == 0 ||
		slices.ContainsFunc(files, func(file store.Object) bool { return !file.Modified.Before(w.filter.Since) })
}
