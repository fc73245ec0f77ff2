package rank

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

const (
	// The last records of a step are all ranked, and of the others those around its first and last clues of trouble.
	lastRecords, cluesAtEachEnd = 100, 40
	beforeClue, afterClue       = 2, 6
)

// worthReading picks the records to rank. Most of a step is progress, and reading a line costs more than ingesting it does.
func worthReading(t *format.Transcript, parsed []int64) []int32 {
	tail := max(0, len(t.Records)-lastRecords)
	clues := tellingClues(t, tail)
	for _, line := range parsed[:min(len(parsed), cluesAtEachEnd)] {
		at, _ := slices.BinarySearchFunc(t.Records, line, func(r format.Record, line int64) int { return cmp.Compare(r.Line, line) })
		clues = append(clues, at)
	}
	slices.Sort(clues)
	kept := make([]int32, 0, min(len(t.Records), lastRecords+len(clues)*(beforeClue+1+afterClue)))
	next := 0
	keep := func(from, to int) {
		for next = max(next, from); next < min(to, len(t.Records)); next++ {
			// A runner's notices say nothing.
			if r := &t.Records[next]; t.IsLive(next) && (r.Origin != format.FromRunner || r.IsClue) {
				kept = append(kept, int32(next))
			}
		}
	}
	for _, at := range clues {
		if at < tail {
			keep(at-beforeClue, at+afterClue+1)
		}
	}
	keep(tail, len(t.Records))
	return kept
}

// tellingClues returns the first and last of the records before end that stand a chance, one for each signature.
// Those between are not read.
func tellingClues(t *format.Transcript, end int) []int {
	var clues []int
	seen := map[signature.ID]bool{}
	for i := range end {
		if r := &t.Records[i]; (r.IsClue || r.IsRed) && !r.IsWarning && !seen[r.ID] {
			if seen[r.ID] = true; t.IsLive(i) {
				clues = append(clues, i)
			}
		}
	}
	front, back := clues[:0], []int(nil)
	for ; len(clues) > 0 && len(front) < cluesAtEachEnd; clues = clues[1:] {
		if mayTell(t, clues[0]) {
			front = append(front, clues[0])
		}
	}
	for i := len(clues) - 1; i >= 0 && len(back) < cluesAtEachEnd; i-- {
		if mayTell(t, clues[i]) {
			back = append(back, clues[i])
		}
	}
	return append(front, back...)
}

var worthALook = allFaults.union(setOf(failureHeading, errorLevel, warningAtPlace, wrapUp, failureCount))

// mayTell reports whether a record far from the end says plainly enough what went wrong to stand a chance.
func mayTell(t *format.Transcript, i int) bool {
	l := read(&t.Records[i], t.Text(i))
	return l.hasAny(worthALook) || l.has(red) && l.hasAny(troubled)
}

// parsedFailures returns, in order, the lines on which a parser found a failed test's assertion or a crash.
func parsedFailures(t *format.Transcript) (lines []int64) {
	for _, segment := range t.File.Segments {
		for _, s := range segment.Clues {
			// Where a parser found only that a test failed, its line is no better than another.
			tells := s.Role == table.RoleCrash || s.Role == table.RoleAssertion && !strings.HasSuffix(s.Text, "says no more")
			if tells && segment.Scope == t.Scope && !s.Aside && !s.Recovered {
				lines = append(lines, s.Line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}
