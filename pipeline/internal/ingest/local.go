package ingest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flakehouse/flakehouse/internal/lake"
)

const (
	// commitRuns bounds a commit, and with it the memory that uncommitted runs hold.
	commitRuns = 5000
	// lastCommitTime is how long an interrupted ingest may take to keep what it has read.
	lastCommitTime = 10 * time.Second
)

// Run does the whole job in this process. Even with an error, the tallies count
// what was committed. progress is called one call at a time.
func (s *Session) Run(ctx context.Context, progress func(Progress)) ([]Tally, error) {
	r := &localRun{Session: s, account: NewAccount(s.job, MaxPending), progress: progress, full: make(chan struct{}, 1)}
	err := r.run(ctx)
	return r.account.Tallies, err
}

type localRun struct {
	*Session
	writer   *lake.Writer
	progress func(Progress)
	full     chan struct{}

	mu      sync.Mutex
	account *Account
}

func (r *localRun) run(ctx context.Context) error {
	// Opening and listing mostly wait, and leave a core for this.
	var preparing sync.WaitGroup
	defer preparing.Wait()
	preparing.Go(func() {
		if rules, err := r.rules(); err == nil {
			rules.Prepare()
		}
	})
	opened, err := r.machine.OpenLake(ctx, r.job.Lake, true)
	if err != nil {
		return err
	}
	snapshot, err := opened.Head(ctx)
	if err != nil {
		return err
	}
	r.progress(Progress{})
	plan, err := r.Plan(ctx, snapshot, Page{})
	if err != nil {
		return err
	}
	r.account.AddPlan(plan)
	r.progress(r.account.Progress())

	r.writer = opened.NewWriter(snapshot)
	defer r.writer.Close()
	// Commits outlive an interrupt for a while, so that Ctrl-C keeps the runs that were read.
	commitCtx, stopCommits := context.WithCancel(context.WithoutCancel(ctx))
	defer stopCommits()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastCommitTime, stopCommits) })()

	if err := r.readAndCommit(ctx, commitCtx, snapshot, plan.Tasks); err != nil {
		if ctx.Err() != nil {
			return errors.Join(ctx.Err(), r.commit(commitCtx))
		}
		return err
	}
	Record(r.writer, snapshot, r.job, r.withUncommitted())
	return r.commit(commitCtx)
}

// readAndCommit reads on other goroutines, and commits now and then on this one.
func (r *localRun) readAndCommit(ctx, commitCtx context.Context, snapshot *lake.Snapshot, tasks []Task) error {
	ctx, stopReading := context.WithCancel(ctx)
	defer stopReading()
	read := make(chan error, 1)
	go func() { read <- r.Read(ctx, snapshot, r.writer, tasks, r.report) }()
	for {
		select {
		case err := <-read:
			return err
		case <-r.full:
		case <-time.After(r.machine.CommitEvery):
		}
		if err := r.commit(commitCtx); err != nil {
			stopReading()
			<-read //nolint:errcheck // It only says that reading was stopped.
			return err
		}
	}
}

func (r *localRun) report(outcome Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.account.AddOutcome(outcome)
	r.progress(r.account.Progress())
	if r.account.Done%commitRuns == 0 {
		select {
		case r.full <- struct{}{}:
		default:
		}
	}
}

func (r *localRun) commit(ctx context.Context) error {
	result, err := r.writer.Commit(ctx)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.account.AddCommit(result)
	r.machine.Log.Debug("committed", "version", result.Version, "added", len(result.Added), "replaced", len(result.Replaced))
	return nil
}

// withUncommitted returns the tallies as far as a source's state needs them, which commits with the last runs.
func (r *localRun) withUncommitted() []Tally {
	tallies := append([]Tally(nil), r.account.Tallies...)
	for _, outcomes := range r.account.Uncommitted {
		for _, outcome := range outcomes {
			tallies[outcome.Scope].NewestRun = later(tallies[outcome.Scope].NewestRun, outcome.Tally.NewestRun)
		}
	}
	return tallies
}
