package extract

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/rank"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

const (
	mostParts = 6
	mostLeads = 5
	// The failed part is stored in pieces of about this size.
	outputBytes  = 32 << 10
	excerptWidth = 300
	// Before its last bytes, a long part keeps only the first line of each signature.
	wholeBytes = 64 << 10
)

// evidenceOf gives the run's evidence. That of a failed run includes the failed part of its logs, and the best lines of it.
func evidenceOf(run *format.Run, clues []settledClue) []table.Evidence {
	defer run.DropTranscripts()
	if !run.Run.Result.Failed() {
		return evidenceRows(clues, run.Run.Result)
	}
	part := failedPart(run)
	// An installer's parser knows its errors better than a ranking does, and a summary fails for the runs that it sums up.
	if run.Run.InstallResult != table.Failure && !run.Run.IsSummary {
		for i, lead := range leadsOf(part) {
			clues = markLead(clues, lead, int64(i+1))
		}
	}
	reported := map[*format.Scope]bool{}
	for i := range clues {
		s := &clues[i]
		reported[s.segment.Scope] = reported[s.segment.Scope] || s.Role == table.RoleVerdict && !s.IsLastWord && !s.Recovered
	}
	rows := evidenceRows(clues, run.Run.Result)
	position := int64(len(clues))
	for _, t := range part {
		for _, row := range outputRows(t) {
			if position++; t.Scope.Failed && !reported[t.Scope] && run.Run.InstallResult != table.Failure {
				row.State = table.StateFailedStep
			}
			row.Position = position
			rows = append(rows, row)
		}
	}
	return rows
}

// leadsOf ranks the failed part. As with a parser, a panic costs what was being read and not the ingest.
func leadsOf(part []*format.Transcript) []rank.Lead {
	defer func() {
		if r := recover(); r != nil {
			part[0].File.Damaged("an extractor crashed on it, which is a bug in flakehouse: %v", r)
		}
	}()
	return rank.Leads(rank.Read(part), mostLeads)
}

// worthKeeping reports whether a file's text may turn out to be the failed part.
func worthKeeping(f *format.File) bool {
	step := f.Scope().Step
	return f.IsOutput() &&
		!slices.ContainsFunc(f.Run.Verdicts, func(v format.Verdict) bool { return v.Judge == format.ByCI && v.Result == table.Success }) &&
		(step == "" || !slices.ContainsFunc(f.Run.Spans, func(s table.Span) bool {
			return s.Kind == table.SpanStep && s.Name == step && s.Outcome == table.OutcomeSuccess
		}))
}

// failedPart returns the steps that a runner says failed; else the output of the failed step; else the end of each log that shows trouble.
func failedPart(run *format.Run) []*format.Transcript {
	var failed, named, last []*format.Transcript
	for _, t := range run.Transcripts() {
		switch {
		case t.Scope.Aside || inOtherStep(t.File, t.Scope, run.Run.FailedStep):
		case t.Scope.Failed:
			failed = append(failed, t)
		case t.Scope.Step != "" && t.Scope.Step == run.Run.FailedStep:
			named = append(named, t)
		case len(last) > 0 && last[len(last)-1].File == t.File:
			last[len(last)-1] = t
		default:
			last = append(last, t)
		}
	}
	if len(last) > 1 {
		last = slices.DeleteFunc(last, func(t *format.Transcript) bool { return t.File.Kind == table.KindOther && !hasFault(t) })
	}
	for _, part := range [][]*format.Transcript{failed, named, last} {
		if len(part) > 0 {
			return part[:min(len(part), mostParts)]
		}
	}
	return nil
}

func hasFault(t *format.Transcript) bool {
	return slices.ContainsFunc(t.File.Segments, func(s *format.Segment) bool {
		return s.Scope == t.Scope && slices.ContainsFunc(s.Clues, func(clue *format.Clue) bool { return clue.Fault })
	})
}

// leadMark is what ranking adds to a clue. All the clues of a lead have its rank, and its best line has the rest.
type leadMark struct {
	rank             int64
	signals, excerpt string
	category         table.Category
}

var noLead leadMark

// order puts a lead's best line before its other lines, and those before the lines of no lead.
func (m *leadMark) order() int {
	switch {
	case m.signals != "":
		return 0
	case m.rank != 0:
		return 1
	}
	return 2
}

// markLead marks the clues among a lead's lines, and makes one of its best line if that is none.
func markLead(clues []settledClue, lead rank.Lead, place int64) []settledClue {
	best, segment := &lead.Records[lead.Best], lead.Segment(lead.Best)
	// Without a runner's word that the step failed, it may have got over what it printed long before its end.
	isTrusted := lead.Scope.Failed || place == 1 && (lead.Category == table.CategoryBuild || lead.Category == table.CategoryTest)
	if !isTrusted && len(lead.Records)-lead.Best > lastingRecords {
		return clues
	}
	mark, near := &leadMark{place, lead.Signals, excerptOf(lead), lead.Category}, &leadMark{rank: place}
	records, hasBest := lead.Records[lead.From:lead.To+1], false
	for i := range clues {
		s := &clues[i]
		if s.segment.Scope != lead.Scope || s.Aside || s.lead.signals != "" {
			continue
		}
		at := slices.IndexFunc(records, func(r format.Record) bool { return r.IsClue && r.ID == s.ID })
		switch {
		case s.ID == best.ID && s.segment == segment && !hasBest:
			if s.lead, hasBest = mark, true; best.IsClue && (s.Role == table.RoleLog || s.IsLastWord) {
				s.Line, s.Text, s.Recovered = best.Line, string(lead.Text(lead.Best)), false
			}
		case s.lead.rank != 0:
		case at >= 0 && lead.Scope.Failed && !s.Recovered && s.Role == table.RoleLog:
			s.lead, s.Line, s.Text = near, records[at].Line, string(lead.Text(lead.From+at))
		case records[0].Line <= s.Line && s.Line <= records[len(records)-1].Line:
			s.lead = near
		}
	}
	if hasBest {
		return clues
	}
	return append(clues, settledClue{file: lead.File, segment: segment, lead: mark, Clue: &format.Clue{
		ID: best.ID, Role: table.RoleRanked, Level: best.Level(), Text: string(lead.Text(lead.Best)),
		Line: best.Line, LastLine: best.Line, Count: 1, Position: int64(len(clues) + 1),
	}})
}

func excerptOf(lead rank.Lead) string {
	const mostLines = 20
	var lines []string
	for i := lead.From; i <= lead.To; i++ {
		for line := range bytes.SplitSeq(lead.Text(i), []byte("\n")) {
			lines = append(lines, format.Clip(string(line), excerptWidth))
		}
	}
	if len(lines) > mostLines {
		lines = slices.Concat(lines[:mostLines/2], []string{"[…]"}, lines[len(lines)-mostLines/2:])
	}
	return strings.Join(lines, "\n")
}

// outputRows packs a transcript into a few rows, in which each record stands on the line that it has in the file.
func outputRows(t *format.Transcript) (rows []table.Evidence) {
	const widestGap = 200
	var text strings.Builder
	var first, last int64
	path := safeText(t.File.Path)
	end := func() {
		if text.Len() > 0 {
			rows = append(rows, table.Evidence{
				Kind: t.File.Kind, Role: table.RoleOutput, Signature: signature.Sum([]byte(table.RoleOutput)).String(), Occurrences: 1, AfterVerdict: true,
				Artifact: path, Line: first, LastArtifact: path, LastLine: last, Sample: text.String(),
			})
		}
		text.Reset()
	}
	early := sort.Search(len(t.Records), func(i int) bool { return t.BytesFrom(i) <= wholeBytes })
	seen := make(map[signature.ID]bool, early/2)
	for i := range t.Records {
		r, record := &t.Records[i], t.Text(i)
		// An echo only quotes errors, and the runner's notices are in every log.
		if !t.IsLive(i) || r.Origin != format.FromProgram && !r.IsClue {
			continue
		}
		if i < early {
			if seen[r.ID] {
				continue
			}
			seen[r.ID] = true
		}
		if text.Len() == 0 || text.Len()+len(record) > outputBytes || r.Line <= last || r.Line-last > widestGap {
			end()
			text.Grow(min(outputBytes, t.BytesFrom(i)+len(t.Records)-i))
			first, last = r.Line, r.Line
		}
		for ; last < r.Line; last++ {
			text.WriteByte('\n')
		}
		text.Write(record)
		last += int64(bytes.Count(record, []byte("\n")))
	}
	end()
	return rows
}
