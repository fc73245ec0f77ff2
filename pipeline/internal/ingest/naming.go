package ingest

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/pipeline/internal/source"
)

// nameAll reads enough of each remaining run to name it, and drops the known ones.
func (p *planner) nameAll(ctx context.Context) {
	dropped := make([]bool, len(p.plan.Tasks))
	var naming errgroup.Group
	naming.SetLimit(p.machine.Downloads)
	for i := range p.plan.Tasks {
		task := &p.plan.Tasks[i]
		src := p.opened(task.Scope)
		if src.Glance(task.Ref).ID != "" && !task.Changing || ctx.Err() != nil {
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
	if task.Loose && !source.MayBePacked(task.Ref) && len(p.job.Scopes[task.Scope].Filter.Jobs) > 0 {
		return Tally{}, false // it has no job to match
	}
	around := ""
	if task.Changing {
		around = p.ledger.around(src.URL(task.Key), src.Address())
	}
	if around != "" && task.Loose { // it was read as a part of that run, as with a layout that this ingest lacks
		return Tally{Counts: Counts{Known: 1}}, false
	}
	identity := src.Glance(task.Ref)
	fingerprint, listed, err := src.Fingerprint(ctx, task.Ref)
	id, unchanged := p.ledger.byFingerprint[fingerprint]
	switch {
	case err != nil:
	case unchanged && task.Identity == nil && (!p.job.Again || !source.MayBePacked(task.Ref)):
		identity = identityOf(p.ledger.entries[id])
	default:
		identity, err = src.Identify(ctx, task.Ref, listed)
	}
	if task.FailedNights = p.nightsOf(src, *task, identity); err != nil && (identity.ID == "" || task.FailedNights < p.job.stuckNights()) {
		return p.leftOut(src, *task, src.Glance(task.Ref), err), false
	}
	address := storedAddress(src.URL(task.Key))
	changed := task.Changing && !unchanged && !identity.ByContent() && p.ledger.entries[identity.ID].Source == address
	outcome, wanted = p.decide(src, task, identity, changed)
	task.Named, task.Identity = &Named{Identity: identity, Fingerprint: fingerprint}, nil
	if identity.ByContent() {
		p.mu.Lock()
		p.seen[identity.ID] = true
		p.mu.Unlock()
	}
	if stored := p.ledger.entries[identity.ID].Source; outcome.Known > 0 && task.System == "" && !task.Loose && stored != address {
		outcome.Remarks = []string{clash(stored, address, identity.ID)}
		return outcome, false
	}
	if task.Loose && unchanged && id == identity.ID {
		return outcome, wanted
	}
	p.noteReplaced(src, task, around)
	if outcome.Known > 0 && len(task.Named.Replaces) > 0 {
		// Its content is known, but the other runs that were made of this address must go.
		task.Stored, task.Heavy = !identity.ByContent(), extract.Heavy(p.ledger.entries[identity.ID].Heavy)
		return Tally{}, true
	}
	return outcome, wanted
}

// noteReplaced finds the stored runs that were made of a run's files: a file's earlier content,
// the loose files of a folder, or a folder that was taken for one run and holds several.
func (p *planner) noteReplaced(src *source.Source, task *Task, around string) {
	named, address := task.Named, src.URL(task.Key)
	for _, entry := range p.ledger.at(address) {
		switch {
		case entry.RunID == named.ID:
		case identityOf(entry).ByContent():
			named.Replaces = append(named.Replaces, entry.RunID)
		case task.Changing && !task.Loose && entry.Source == storedAddress(address):
			named.Before = append(named.Before, entry.RunID)
		}
	}
	if around != "" && around != named.ID {
		named.Replaces = append(named.Replaces, around)
	}
}

func clash(first, second, id string) string {
	return fmt.Sprintf("%s and %s are both the run %s, so only the first was read; if they are different runs, "+
		"tell them apart in --layout, as with {job} or {repo}, or with record's --job", first, second, id)
}

// settleDuplicates keeps one task for a run that was reached twice, and spares
// a replaced run whose content has only moved, as a rotated log's does.
func (p *planner) settleDuplicates() {
	first := map[string]Task{}
	kept := p.plan.Tasks[:0]
	for _, task := range p.plan.Tasks {
		id := p.identity(task).ID
		if task.Named != nil {
			task.Named.Replaces = slices.DeleteFunc(task.Named.Replaces, func(old string) bool { return p.seen[old] })
		}
		_, stored := p.ledger.entries[id]
		twin, twice := first[id]
		if twice && twin.Named != nil {
			twin.Named.Replaces = append(twin.Named.Replaces, task.replaced()...)
			if !task.Loose && (twin.Scope == task.Scope || task.System == "") {
				p.note(task.Scope, Tally{Remarks: []string{clash(p.opened(twin.Scope).URL(twin.Key), p.opened(task.Scope).URL(task.Key), id)}})
			}
		}
		if twice || stored && !task.Replaces() {
			p.plan.Tallies[task.Scope].Known++
			continue
		}
		first[id] = task
		kept = append(kept, task)
	}
	p.plan.Tasks = kept
}
