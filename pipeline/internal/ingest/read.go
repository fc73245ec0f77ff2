package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/diagnose"
	"github.com/flakehouse/flakehouse/internal/lake"
	"github.com/flakehouse/flakehouse/internal/redact"
	"github.com/flakehouse/flakehouse/internal/resources"
	"github.com/flakehouse/flakehouse/pipeline/internal/provider"
	"github.com/flakehouse/flakehouse/pipeline/internal/source"
)

// giveUpAfter is how many runs in a row must fail before their source
// counts as down. Each has already used up its retries.
const giveUpAfter = 100

// limited stands for the failures of a source that has reached its rate limit. No later success undoes it.
const limited = 1 << 40

// reader downloads many runs at a time, and parses as many as there are cores.
type reader struct {
	*Session
	rules    *diagnose.Rules
	want     extract.Options
	copies   map[string]*storedCopy
	writer   *lake.Writer
	report   func(Outcome)
	parsers  *semaphore.Weighted
	waiting  *semaphore.Weighted // the downloaded bytes of runs that wait for a parser
	failures []atomic.Int64      // in a row, by scope
}

// Read hands each task's run to the writer, and reports on each, concurrently.
// A run that cannot be fetched is left out; only trouble with the lake is an error.
// The snapshot is the writer's, and may be nil where no task replaces a run.
func (s *Session) Read(ctx context.Context, snapshot *lake.Snapshot, writer *lake.Writer, tasks []Task, report func(Outcome)) error {
	if len(tasks) == 0 {
		return nil
	}
	rules, err := s.rules()
	if err != nil {
		return err
	}
	want, err := s.options()
	if err != nil {
		return err
	}
	copies, err := s.loadCopies(ctx, snapshot, tasks)
	if err != nil {
		return err
	}
	release, err := redact.Use(s.job.Secrets) // a worker has them only from the job
	if err != nil {
		return err
	}
	defer release()
	parsers, inFlight := s.parallelism()
	r := &reader{
		Session: s, rules: rules, want: want, copies: copies, writer: writer, report: report,
		parsers: semaphore.NewWeighted(int64(parsers)), waiting: semaphore.NewWeighted(int64(max(2, runtime.GOMAXPROCS(0))) * source.AheadBytes),
		failures: make([]atomic.Int64, len(s.job.Scopes)),
	}
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range min(inFlight, len(tasks)) {
		workers.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(tasks)); i = next.Add(1) - 1 {
				if err := r.read(ctx, tasks[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// parallelism allows more parsers than cores for a bucket, since a parser
// waits whenever a large file streams slower than it reads.
func (s *Session) parallelism() (parsers, inFlight int) {
	cores := runtime.GOMAXPROCS(0)
	for _, scope := range s.job.Scopes {
		if source.IsBucket(scope.Address) {
			return cores + (cores+1)/2, s.machine.Downloads
		}
	}
	return cores, cores
}

// lakeError marks a failure to write, which ends the ingest.
type lakeError struct{ error }

func (e lakeError) Unwrap() error { return e.error }

func (r *reader) read(ctx context.Context, task Task) error {
	src, err := r.source(ctx, task.Scope)
	if err != nil {
		return err
	}
	failures := &r.failures[task.Scope]
	if err = errSourceDown; failures.Load() < giveUpAfter {
		err = r.write(ctx, src, task)
	}
	var tally Tally
	_, fatal := errors.AsType[lakeError](err)
	switch {
	case err == nil:
		if n := failures.Load(); n < limited {
			failures.CompareAndSwap(n, 0)
		}
		return nil
	case fatal:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case task.SecondLook || task.Stored && (errors.Is(err, extract.ErrUnfinished) || errors.Is(err, provider.ErrBadPointer)): // its rows stay
		tally.Known = 1
	default:
		tally = r.leftOut(src, task, r.identity(task), err)
	}
	switch {
	case errors.Is(err, provider.ErrLimited):
		failures.Store(limited)
	case tally.Failed > 0 && src.Remote() && task.FailedNights == 0 && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist):
		failures.Add(1) // not for runs that failed before, or a hundred of those would shut out all newer ones
	}
	r.report(Outcome{Scope: task.Scope, Tally: tally})
	return nil
}

// write reports on the task itself unless it fails.
func (r *reader) write(ctx context.Context, src *source.Source, task Task) error {
	identity, isStuck := r.identity(task), task.FailedNights >= r.job.stuckNights()
	run, err := src.Open(ctx, task.Ref, source.Reading{Packed: task.Loose && !identity.ByContent(), AllowLost: isStuck})
	if err != nil {
		return err
	}
	defer run.Close()
	opt := r.want
	opt.RunEndEvents = true
	if task.Heavy.Covers(opt.Heavy) { // never less of a run than the lake holds
		opt.Heavy = task.Heavy
	}
	input, release, err := r.takeParser(ctx, run, opt.Heavy)
	if err != nil {
		return err
	}
	defer release()
	ctx, releaseCore := resources.TakeCore(ctx) // diagnosing and writing keep it as busy as parsing
	defer releaseCore()
	var salvaged salvage
	if isStuck {
		input = salvaged.tolerate(input)
	}

	staged := r.writer.Stage()
	defer staged.Discard()
	rows, err := r.parse(ctx, input, opt, staged)
	switch {
	case err != nil:
		return err
	case salvaged.lost != nil && rows.Run.FilesRead == 0:
		return salvaged.lost
	case task.Changing && salvaged.lost == nil: // a change in its files is noticed anyway
		rows.Run.Provisional = false
	}
	if tally, skip := r.skips(task, run, rows); skip {
		r.report(Outcome{Scope: task.Scope, Tally: tally})
		return nil
	}
	rows.Run.Source = storedAddress(run.URL)
	outcome := written(task, identity.ID, rows)
	if salvaged.lost != nil {
		outcome.Tally.Remarks = problem(fmt.Errorf("%s failed to fetch in %d ingests, and is stored with what could be read: %w", identity.ID, task.FailedNights+1, salvaged.lost))
	}
	r.report(outcome) // first, since a commit may follow at once
	if err := r.finish(ctx, staged, task, rows); err != nil {
		return lakeError{err}
	}
	return nil
}

// skips reports whether a run that was read is not to be stored after all, and how it then counts.
func (r *reader) skips(task Task, run *source.Run, rows *table.Rows) (tally Tally, skip bool) {
	identity := r.identity(task)
	if filter := r.job.Scopes[task.Scope].Filter.Stated(); identity.Start.IsZero() && !filter.AdmitsStart(rows.Run.StartedAt) {
		return Tally{}, true // only its logs could tell that it lies outside the window
	}
	known := Tally{Counts: Counts{Known: 1}, NewestRun: rows.Run.StartedAt}
	if stored := r.copies[identity.ID]; stored != nil && task.Stored && !identity.ByContent() {
		if loss := stored.loss(run, rows, r.job.Again); loss != "" {
			known.Remarks = problem(fmt.Errorf("%s keeps its stored rows, since its source now has less: %s", identity.ID, loss))
			return known, true
		}
		return known, task.SecondLook && !stored.isImprovedBy(rows.Run)
	}
	for _, id := range task.replaced() {
		if stored := r.copies[id]; stored != nil && task.Loose && stored.Source == storedAddress(run.URL) && stored.isPrunedTo(rows) {
			known.Remarks = problem(fmt.Errorf("%s keeps its stored rows, since %s has only lost files", id, run.URL))
			return known, true
		}
	}
	return Tally{}, false
}

// takeParser waits for a parser. A bucket's run first downloads its first files.
func (r *reader) takeParser(ctx context.Context, run *source.Run, heavy extract.Heavy) (_ extract.Input, release func(), err error) {
	in, closeInput := run.Input, func() {}
	if run.Remote {
		ahead := source.NewReadAhead(ctx, in, heavy)
		size := ahead.Bytes()
		if err := r.waiting.Acquire(ctx, size); err != nil {
			ahead.Close()
			return in, nil, err
		}
		defer r.waiting.Release(size)
		ahead.Fill()
		in, closeInput = ahead.Input, ahead.Close
	}
	if err := r.parsers.Acquire(ctx, 1); err != nil {
		closeInput()
		return in, nil, err
	}
	return in, func() { r.parsers.Release(1); closeInput() }, nil
}

func (r *reader) parse(ctx context.Context, in extract.Input, opt extract.Options, staged *lake.StagedRun) (rows *table.Rows, err error) {
	defer func() { // a bug that one run meets must not stop every night
		if bug := recover(); bug != nil {
			r.machine.Log.Debug("panic while reading a run", "stack", string(debug.Stack()))
			err = fmt.Errorf("%s: a bug in flakehouse stopped this run from being read: %v", in.Path, bug)
		}
	}()
	events := &eventQueue{staged: staged}
	defer func() { err = cmp.Or(events.close(), err) }()
	rows, err = extract.Run(ctx, in, opt, events.add)
	if err != nil {
		return nil, err
	}
	rows.Findings = r.rules.Findings(rows.Run, rows.Evidence)
	return rows, nil
}

func (r *reader) finish(ctx context.Context, staged *lake.StagedRun, task Task, rows *table.Rows) error {
	var replaces []string
	if task.Named != nil {
		rows.Run.Fingerprint, replaces = task.Named.Fingerprint, slices.Clone(task.Named.Replaces)
		for _, id := range task.Named.Before {
			if stored := r.copies[id]; stored != nil && stored.isWithin(rows, task.Named.Fingerprint) {
				replaces = append(replaces, id)
			}
		}
	}
	for _, batch := range rows.DetailBatches() {
		if err := staged.Add(batch.Table, batch.Record); err != nil {
			return err
		}
	}
	key := table.Key{RunID: r.identity(task).ID, Day: rows.Run.StartedAt.UTC().Truncate(24 * time.Hour)}
	return staged.Finish(ctx, key, rows.Run, replaces...)
}

func written(task Task, id string, rows *table.Rows) Outcome {
	outcome := Outcome{Scope: task.Scope, RunID: id, Tally: Tally{NewestRun: rows.Run.StartedAt}}
	for _, artifact := range rows.Artifacts {
		if !strings.Contains(artifact.Path, "!") { // an archive's bytes include its members'
			outcome.Tally.Bytes += artifact.Bytes
		}
	}
	return outcome
}
