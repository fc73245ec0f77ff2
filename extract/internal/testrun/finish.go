package testrun

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Finish fills in the run's tests, notes their failures as evidence, and gives their verdict.
func Finish(run *format.Run) {
	cases := Cases(run)
	for _, c := range cases {
		c.Status = c.Outcome()
		session := cmp.Or(c.passedIn, c.failedIn)
		c.FailuresOnly = session != nil && session.FailuresOnly
	}
	markParents(cases)
	cases = withinCap(withoutCopies(cases))
	run.Tests = slices.Grow(run.Tests, len(cases))
	for _, c := range cases {
		if c.Status == table.Failed && c.Role != "" {
			c.noteFailure()
		}
		run.Tests = append(run.Tests, c.Test)
	}
	judge(run, cases)
	*format.State[results](run) = results{}
}

// markParents makes a wrapper of each Go test that has subtests. It fails with them, which is no further evidence.
func markParents(cases []*Case) {
	childFailed := map[caseKey]bool{}
	for _, c := range cases {
		for name := c.Name; strings.HasPrefix(name, "Test") && strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			key := caseKey{c.source, c.Suite, c.Class, name}
			childFailed[key] = childFailed[key] || c.Status == table.Failed
		}
	}
	if len(childFailed) == 0 {
		return
	}
	for _, c := range cases {
		failed, isParent := childFailed[caseKey{c.source, c.Suite, c.Class, c.Name}]
		if isParent && c.Kind == table.CaseTest {
			c.Kind = table.CaseWrapper
		}
		if failed {
			c.Role = ""
		}
	}
}

func (c *Case) noteFailure() {
	text := c.Message
	switch {
	case c.Kind == table.CaseSummary:
		// Its message is a count, which reads the same for any test.
		text = strings.TrimSuffix(c.Name+": "+c.Message, ": ")
	case text == "":
		text = c.Name + " failed, and says no more"
	}
	c.File.Note(c.segment, &format.Clue{
		Role: c.Role, Level: table.Error, Component: c.TestID, State: string(c.Kind), Text: text, Line: c.messageLine, Fault: true, Aside: !c.Blocking,
	})
	for _, detail := range c.Details {
		if detail.Text != c.Message && c.Kind != table.CaseSummary {
			c.File.NoteMasked(c.segment, &format.Clue{ID: detail.id, Role: table.RoleTestBody, Component: c.TestID, Text: detail.Text, Line: detail.Line, Aside: !c.Blocking})
		}
	}
}

func judge(run *format.Run, cases []*Case) {
	var failed, passed *format.File
	for _, c := range cases {
		switch {
		case c.Status == table.Failed && c.Blocking:
			failed = c.File
		case c.Status != table.Skipped && c.source.Log == nil:
			passed = c.File
		}
	}
	// Tests that passed in the middle of a log say nothing of what came after them.
	if sessions := format.State[results](run).sessions; passed == nil && len(sessions) > 0 {
		last := sessions[len(sessions)-1]
		if last.endsItsLog() && last.file.Status == table.Parsed && !slices.ContainsFunc(sessions, func(s *Session) bool { return s.closedAt == 0 }) {
			passed = last.file
		}
	}
	// What could not be read must not become "no failures".
	whole := !slices.ContainsFunc(run.Files, func(f *format.File) bool { return f.Kind == table.KindJUnit && f.Status != table.Parsed })
	if failed != nil {
		failed.AddVerdict(format.Verdict{Judge: format.ByState, Result: table.Failure})
	} else if passed != nil && whole {
		passed.AddVerdict(format.Verdict{Judge: format.ByState, Result: table.Success})
	}
}
