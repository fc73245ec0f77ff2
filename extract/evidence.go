package extract

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

const (
	evidencePerKind = 500
	patternBytes    = 400

	// Where no parser says what was overcome, a clue lasted to the end if it
	// is among the last records, or in a service's log within its last minutes.
	lastingRecords = 60
	lastingTime    = 3 * time.Minute
)

// settledClue is a clue whose Recovered and Aside take the whole run into account.
type settledClue struct {
	*format.Clue
	file    *format.File
	segment *format.Segment
	lead    *leadMark
}

// noteUnread makes a clue of each file that might have said why the run failed, and could not be read.
func noteUnread(run *format.Run) {
	for _, f := range run.Files {
		isLog := f.Kind == table.KindInstallLog || f.Kind == table.KindStepLog || f.Kind == table.KindBuildLog
		if (isLog || f.Kind == table.KindJUnit || f.Kind == table.KindBundle && !strings.Contains(f.Path, "!")) && f.Status != table.Parsed && !IsSecret(f.Path) {
			f.Note(&format.Segment{Scope: &format.Scope{Step: f.First.Scope.Step}}, &format.Clue{Role: table.RoleMissing, Text: f.Base() + " could not be read: " + f.Problem})
		}
	}
}

func settleClues(run *format.Run) []settledClue {
	total := 0
	for _, f := range run.Files {
		total += f.Clues()
	}
	clues := make([]settledClue, 0, total+mostLeads)
	for _, f := range run.Files {
		first := len(clues)
		for _, segment := range f.Segments {
			for _, clue := range segment.Clues {
				s := settledClue{Clue: clue, file: f, segment: segment, lead: &noLead}
				s.Recovered = s.Recovered || segment.IsRecovered() || s.isFarFromEnd() || s.clusterCameUp(run)
				s.Aside = s.Aside || segment.Aside || inOtherStep(f, segment.Scope, run.Run.FailedStep)
				clues = append(clues, s)
			}
		}
		// Clues made from structure were added last.
		slices.SortStableFunc(clues[first:], func(a, b settledClue) int { return cmp.Compare(a.Line, b.Line) })
	}
	for i := range clues {
		clues[i].Position = int64(i + 1)
	}
	return clues
}

func (s *settledClue) isFarFromEnd() bool {
	scope := s.segment.Scope
	if s.segment.Decisive || s.Role != table.RoleLog || scope.LastRecord-s.LastRecord <= lastingRecords {
		return false
	}
	isService := isClusterLog(s.file.Kind) || s.file.Format == format.Journal || s.file.Format == format.Klog
	return !isService || s.LastTime == 0 || scope.LastTime-s.LastTime > lastingTime.Microseconds()
}

// clusterCameUp reports whether the cluster that a clue was gathered from came up all the same.
func (s *settledClue) clusterCameUp(run *format.Run) bool {
	return s.file.Kind == table.KindBundle && run.Run.InstallResult == table.Success || isClusterLog(s.file.Kind) && run.ClusterHealthy
}

// inOtherStep reports whether a scope is the output of a step that did not fail the run.
func inOtherStep(f *format.File, scope *format.Scope, failedStep string) bool {
	if scope.Aside || scope.Step == "" || !isPrimary(f.Kind) || strings.Contains(f.Path, "!") {
		return scope.Aside
	}
	return !f.Run.Policy.IsBlocking(scope.Step) || failedStep != "" && scope.Step != failedStep
}

// standing orders the sightings of one signature, the one that says most first.
func (s *settledClue) standing() int {
	switch {
	case s.Aside:
		return 3
	case s.Recovered:
		return 2
	case s.Role == table.RoleLog || s.Role == table.RoleTestBody || s.Role == table.RoleRanked:
		return 1
	}
	return 0
}

// precedence orders by standing, and then by the part in a lead.
func (s *settledClue) precedence(lead *leadMark) int { return 4*s.standing() + lead.order() }

// evidenceRows merges clues by kind of artifact and signature, and bounds each kind.
func evidenceRows(clues []settledClue, result table.Result) []table.Evidence {
	type key struct {
		kind table.ArtifactKind
		id   signature.ID
	}
	sorted := make([]*settledClue, len(clues))
	for i := range clues {
		sorted[i] = &clues[i]
	}
	slices.SortStableFunc(sorted, func(a, b *settledClue) int { return cmp.Compare(a.precedence(a.lead), b.precedence(b.lead)) })
	all, index := make([]mergedClue, 0, len(clues)), make(map[key]*mergedClue, len(clues))
	merged := make([]*mergedClue, 0, len(clues))
	for _, s := range sorted {
		k := key{s.file.Kind, s.ID}
		m := index[k]
		if m == nil {
			all = append(all, mergedClue{first: s, last: s, lead: &noLead})
			m = &all[len(all)-1]
			index[k], merged = m, append(merged, m)
		}
		m.add(s)
	}
	if len(merged) > evidencePerKind {
		// What is kept of a passing run should be its loudest errors, which failing runs print too.
		slices.SortStableFunc(merged, func(a, b *mergedClue) int {
			return cmp.Or(cmp.Compare(a.first.precedence(a.lead), b.first.precedence(b.lead)), cmp.Compare(b.count, a.count))
		})
		kept := map[table.ArtifactKind]int{}
		merged = slices.DeleteFunc(merged, func(m *mergedClue) bool {
			kept[m.first.file.Kind]++
			return kept[m.first.file.Kind] > evidencePerKind
		})
	}
	slices.SortFunc(merged, func(a, b *mergedClue) int { return cmp.Compare(a.first.Position, b.first.Position) })
	const roomForOutput = 4
	rows, paths := make([]table.Evidence, len(merged), len(merged)+roomForOutput), maskedPaths{}
	for i, m := range merged {
		rows[i] = m.row(result, paths)
	}
	return rows
}

type mergedClue struct {
	first, last *settledClue
	count       int64
	lead        *leadMark
}

func (m *mergedClue) add(s *settledClue) {
	if m.count += s.Count; s.lead.order() < m.lead.order() {
		m.lead = s.lead
	}
	if cmp.Or(cmp.Compare(s.LastTime, m.last.LastTime), cmp.Compare(s.Position, m.last.Position)) > 0 {
		m.last = s
	}
}

// maskedPaths masks each file's path once, however many rows cite it.
type maskedPaths map[*format.File]string

func (p maskedPaths) masked(f *format.File) string {
	if p[f] == "" {
		p[f] = safeText(f.Path)
	}
	return p[f]
}

func (m *mergedClue) row(result table.Result, paths maskedPaths) table.Evidence {
	s := m.first
	row := table.Evidence{
		Kind: s.file.Kind, Signature: s.ID.String(), Pattern: format.Clip(signature.Pattern(s.Text), patternBytes),
		Role: s.Role, Level: s.Level, Stage: s.segment.Stage, Component: s.Component, State: s.State, Reason: s.Reason,
		Occurrences: m.count, Position: s.Position, Artifact: paths.masked(s.file), Line: s.Line,
		LastArtifact: paths.masked(m.last.file), LastLine: m.last.LastLine, LastSeen: format.Time(m.last.LastTime),
		Recovered: s.Recovered, Aside: s.Aside, AfterVerdict: s.segment.AfterVerdict || s.Role == table.RoleVerdict,
		LeadRank: m.lead.rank, Signals: m.lead.signals, Excerpt: m.lead.excerpt, Category: m.lead.category,
	}
	if result != table.Success {
		row.Sample = s.Text
	}
	return row
}
