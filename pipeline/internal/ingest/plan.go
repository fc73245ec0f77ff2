package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/internal/lake"
	"github.com/flakehouse/flakehouse/internal/redact"
	"github.com/flakehouse/flakehouse/pipeline/internal/source"
)

const parallelSources = 8

// Task is one run to read.
type Task struct {
	Scope int `json:"scope,omitempty"`
	source.Ref
	// Named is nil where the key names the run, as it does for most.
	Named *Named `json:"named,omitempty"`
	// Stored is how much of the run the lake holds already, if any.
	Stored extract.Heavy `json:"stored,omitempty"`
}

// Replaces reports whether the run takes the place of rows in the lake.
func (t Task) Replaces() bool { return t.Stored != "" || (t.Named != nil && len(t.Named.Replaces) > 0) }

// Named is what planning had to read about a run.
type Named struct {
	source.Identity
	Fingerprint string `json:"fingerprint,omitempty"`
	// Replaces are the runs that were at this path before its content changed.
	Replaces []string `json:"replaces,omitempty"`
}

// Cursor is a place in the order in which runs are read: oldest first, so that
// a commit touches few days.
type Cursor struct {
	IssuedAt time.Time
	Scope    int
	Key      string
}

func (t Task) cursor() Cursor { return Cursor{t.IssuedAt(), t.Scope, t.Key} }

func (c Cursor) compare(other Cursor) int {
	return cmp.Or(c.IssuedAt.Compare(other.IssuedAt), cmp.Compare(c.Scope, other.Scope), strings.Compare(c.Key, other.Key))
}

// Page asks for part of a plan. The zero value asks for all of it.
type Page struct {
	After *Cursor
	Size  int
}

// Plan is the runs to read, and what became of the others.
type Plan struct {
	Tasks   []Task
	Tallies []Tally // by scope
	// Next is where the following page starts, and Left about how many runs
	// lie beyond it. Next is nil on the last page.
	Next *Cursor
	Left int
}

// planner compares what the sources hold with what the lake does.
type planner struct {
	*Session
	ledger *ledger
	page   Page

	mu   sync.Mutex
	plan Plan
	seen map[string]bool // runs named by their content that some path still holds
}

// Plan finds the runs that the snapshot lacks. A nil snapshot is an empty lake.
func (s *Session) Plan(ctx context.Context, snapshot *lake.Snapshot, page Page) (Plan, error) {
	known, err := loadLedger(ctx, snapshot)
	if err != nil {
		return Plan{}, err
	}
	p := &planner{Session: s, ledger: known, page: page, seen: map[string]bool{}}
	p.plan.Tallies = make([]Tally, len(s.job.Scopes))

	var searches errgroup.Group
	searches.SetLimit(parallelSources)
	for scope := range s.job.Scopes {
		searches.Go(func() error { p.search(ctx, scope); return nil })
	}
	_ = searches.Wait()
	p.cutPage()
	p.nameAll(ctx)
	p.settleDuplicates()
	return p.plan, ctx.Err()
}

func (p *planner) note(scope int, outcome Tally) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plan.Tallies[scope].Add(outcome, MaxPending)
}

func (p *planner) search(ctx context.Context, scope int) {
	src, err := p.source(ctx, scope)
	var survey source.Survey
	if err == nil {
		var from time.Time
		if p.page.After != nil {
			from = p.page.After.IssuedAt
		}
		filter := p.job.Scopes[scope].Filter
		if from.After(filter.Since) { // runs with no time in their id sort first, so they are behind us
			filter.Since = from
		}
		survey, err = src.Find(ctx, filter, func(ref source.Ref) { p.consider(src, Task{Scope: scope, Ref: ref}) })
	}
	if err != nil {
		p.note(scope, Tally{Err: redact.String(err.Error())})
	}
	for _, folder := range survey.Unlisted {
		p.note(scope, Tally{Counts: Counts{Unlisted: 1}, Problems: problem(folder.Err)})
	}
	if p.page.After == nil {
		p.note(scope, Tally{PassedOver: len(survey.PassedOver)})
	}
}

// consider settles a run by its key alone where it can, so that known runs
// cost neither a request nor memory.
func (p *planner) consider(src *source.Source, task Task) {
	if p.page.After != nil && task.cursor().compare(*p.page.After) <= 0 {
		return
	}
	if identity := src.Glance(task.Ref); identity.ID != "" {
		if outcome, wanted := p.decide(src, &task, identity); !wanted {
			if p.page.After == nil { // the first page sees the whole window
				p.note(task.Scope, outcome)
			}
			return
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plan.Tasks = append(p.plan.Tasks, task)
	if p.page.Size > 0 && len(p.plan.Tasks) >= 4*p.page.Size {
		p.cutPage()
	}
}

// cutPage orders the tasks and keeps the first of them.
func (p *planner) cutPage() {
	tasks := p.plan.Tasks
	slices.SortFunc(tasks, func(a, b Task) int { return a.cursor().compare(b.cursor()) })
	if size := p.page.Size; size > 0 && len(tasks) > size {
		p.plan.Tasks, p.plan.Next = tasks[:size], new(tasks[size-1].cursor())
		p.plan.Left += len(tasks) - size
	}
}

// decide says whether a named run is to be read, and if not, how it counts.
func (p *planner) decide(src *source.Source, task *Task, identity source.Identity) (outcome Tally, wanted bool) {
	filter := src.FilterFor(task.Ref, p.job.Scopes[task.Scope].Filter)
	entry, stored := p.ledger.entries[identity.ID]
	start := identity.Start
	if start.IsZero() {
		start = entry.StartedAt
	}
	switch {
	case !filter.AdmitsJob(identity.Job) || !filter.AdmitsStart(start):
		return Tally{}, false
	case stored && !outdated(entry, task.Ref, p.job.Heavy):
		return Tally{Counts: Counts{Known: 1}, NewestRun: start}, false
	case !stored && p.ledger.expired(start):
		return Tally{Counts: Counts{Expired: 1}, NewestRun: start}, false
	case stored:
		task.Stored = extract.Heavy(entry.Heavy)
	}
	return Tally{}, true
}

// nameAll reads enough of each remaining run to name it, and drops the known ones.
func (p *planner) nameAll(ctx context.Context) {
	dropped := make([]bool, len(p.plan.Tasks))
	var naming errgroup.Group
	naming.SetLimit(p.machine.Downloads)
	for i := range p.plan.Tasks {
		task := &p.plan.Tasks[i]
		src := p.opened(task.Scope)
		if src.Glance(task.Ref).ID != "" || ctx.Err() != nil {
			continue
		}
		naming.Go(func() error {
			outcome, wanted := p.name(ctx, src, task)
			dropped[i] = !wanted
			p.note(task.Scope, outcome)
			return nil
		})
	}
	_ = naming.Wait()
	kept := p.plan.Tasks[:0]
	for i, task := range p.plan.Tasks {
		if !dropped[i] {
			kept = append(kept, task)
		}
	}
	p.plan.Tasks = kept
}

func (p *planner) name(ctx context.Context, src *source.Source, task *Task) (outcome Tally, wanted bool) {
	if task.Layout() == extract.Loose && len(p.job.Scopes[task.Scope].Filter.Jobs) > 0 {
		return Tally{}, false // it has no job to match
	}
	fingerprint, err := src.Fingerprint(ctx, task.Ref)
	identity, unchanged := p.ledger.byFingerprint[fingerprint]
	if err == nil && !unchanged {
		identity, err = src.Identify(ctx, task.Ref)
	}
	if err != nil {
		return leftOut(src, task.Ref, src.Glance(task.Ref), err), false
	}
	task.Named = &Named{Identity: identity, Fingerprint: fingerprint}
	outcome, wanted = p.decide(src, task, identity)
	if !identity.ByContent() {
		return outcome, wanted
	}

	p.mu.Lock()
	p.seen[identity.ID] = true
	p.mu.Unlock()
	if !unchanged {
		before := slices.Clone(p.ledger.byPath[storedAddress(src.URL(task.Key))])
		task.Named.Replaces = slices.DeleteFunc(before, func(id string) bool { return id == identity.ID })
	}
	if outcome.Known > 0 && len(task.Named.Replaces) > 0 {
		return Tally{}, true // the content is known from another path, but this path's old run must go
	}
	return outcome, wanted
}

// settleDuplicates keeps one task for a run that was reached twice, and spares
// a replaced run whose content has only moved, as a rotated log's does.
func (p *planner) settleDuplicates() {
	first := map[string]*Named{}
	kept := p.plan.Tasks[:0]
	for _, task := range p.plan.Tasks {
		id := p.identity(task).ID
		var replaces []string
		if task.Named != nil {
			replaces = slices.DeleteFunc(task.Named.Replaces, func(old string) bool { return p.seen[old] })
			task.Named.Replaces = replaces
		}
		_, stored := p.ledger.entries[id]
		twin, twice := first[id]
		if twice && twin != nil {
			twin.Replaces = append(twin.Replaces, replaces...)
		}
		if twice || (stored && task.Stored == "" && len(replaces) == 0) {
			p.plan.Tallies[task.Scope].Known++
			continue
		}
		first[id] = task.Named
		kept = append(kept, task)
	}
	p.plan.Tasks = kept
}

// leftOut counts a run that could not be named or read.
func leftOut(src *source.Source, ref source.Ref, identity source.Identity, err error) Tally {
	pending := []lake.PendingRun{{Job: identity.Job, BuildID: cmp.Or(identity.Build, storedAddress(src.URL(ref.Key))), StartedAt: identity.Start}}
	switch {
	case errors.Is(err, extract.ErrUnfinished):
		return Tally{Counts: Counts{Unfinished: 1}, UnfinishedRuns: pending}
	case errors.Is(err, source.ErrBadPointer):
		return Tally{Counts: Counts{BadPointers: 1}, Problems: problem(err)}
	}
	return Tally{Counts: Counts{Failed: 1}, FailedRuns: pending, Problems: problem(err)}
}

func problem(err error) []string { return []string{redact.String(err.Error())} }
