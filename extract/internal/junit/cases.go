package junit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

// testCase is all attempts at one suite, class and name.
type testCase struct {
	table.Test
	passed, failed bool
	// The rest is from the first failure.
	file    *format.File
	details []string
}

const casesPerRun = 200_000

type caseKey struct{ suite, class, name string }

type results struct {
	byKey map[caseKey]*testCase
	cases []*testCase
	// retried lists the names under "Flaky tests:", and is nil where no log has that list.
	retried []listedTest
}

func add(f *format.File, a *attempt) {
	all := format.State[results](f.Run)
	key := caseKey{a.suite, a.class, a.name}
	c := all.byKey[key]
	if c == nil && len(all.cases) == casesPerRun {
		f.Damaged("the run has more than %d tests", casesPerRun)
		return
	}
	if c == nil {
		c = &testCase{file: f, Test: table.Test{
			Suite: a.suite, Class: a.class, Name: a.name, Kind: kindOf(f, a), TestID: testID(a.name), Component: ownerOf(a.name),
			Blocking: true, Artifact: f.Path, Line: a.line,
		}}
		if all.byKey == nil {
			all.byKey = map[caseKey]*testCase{}
		}
		all.byKey[key], all.cases = c, append(all.cases, c)
	}
	c.Blocking = c.Blocking && !a.informing
	if a.seconds != nil {
		if c.DurationS != nil {
			*a.seconds += *c.DurationS
		}
		c.DurationS = a.seconds
	}
	failed := a.failed || a.passedOnRerun
	if failed || !a.skipped {
		c.Attempts += 1 + a.reruns
	}
	c.passed = c.passed || !a.failed && (a.passedOnRerun || !a.skipped)
	if failed && !c.failed {
		c.firstFailure(f, a)
	}
	if c.Kind == table.CaseWrapper {
		readWrapper(f, a, c)
	}
}

func (c *testCase) firstFailure(f *format.File, a *attempt) {
	c.failed, c.file, c.Artifact, c.Line = true, f, f.Path, a.line
	c.Message = assertionOf(a.message, a.body)
	if c.Message != "" {
		c.Signature = signature.Of(c.Message)
	}
	c.details = troubledLines(cmp.Or(a.body, a.message))
	// openshift-tests reports a test that asks to count as a flake in this way, with no retry.
	if c.Kind == table.CaseTest && strings.HasPrefix(a.body, "flake: ") {
		c.Kind = table.CaseMonitor
	}
}

func (c *testCase) status() table.TestStatus {
	switch {
	case c.failed && c.passed:
		return table.Flaked
	case c.failed:
		return table.Failed
	case c.passed:
		return table.Passed
	}
	return table.Skipped
}

func finish(run *format.Run) {
	all := format.State[results](run)
	all.applyRetries()
	parents := all.parents()
	run.Tests = make([]table.Test, 0, len(all.cases))
	var failed, passed *format.File
	for _, c := range all.cases {
		c.Status = c.status()
		childFailed, isParent := parents[caseKey{c.Suite, c.Class, c.Name}]
		if isParent && c.Kind == table.CaseTest {
			c.Kind = table.CaseWrapper
		}
		switch {
		case c.Status == table.Failed && c.Blocking:
			failed = c.file
		case c.Status != table.Skipped:
			passed = c.file
		}
		if c.Status == table.Failed && !childFailed {
			c.noteFailure()
		}
		run.Tests = append(run.Tests, c.Test)
	}
	judgeInstall(all.cases)
	// What could not be read must not become "no failures".
	whole := !slices.ContainsFunc(run.Files, func(f *format.File) bool { return f.Kind == table.KindJUnit && f.Status != table.Parsed })
	if failed != nil {
		failed.AddVerdict(format.Verdict{Judge: format.ByState, Result: table.Failure})
	} else if passed != nil && whole {
		passed.AddVerdict(format.Verdict{Judge: format.ByState, Result: table.Success})
	}
}

// parents maps each Go test that has subtests to whether one of them failed.
func (r *results) parents() map[caseKey]bool {
	parents := map[caseKey]bool{}
	for _, c := range r.cases {
		for name := c.Name; strings.HasPrefix(name, "Test") && strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			key := caseKey{c.Suite, c.Class, name}
			parents[key] = parents[key] || c.status() == table.Failed
		}
	}
	return parents
}

func (c *testCase) noteFailure() {
	role, text := table.RoleAssertion, cmp.Or(c.Message, c.Name+" failed, and says no more")
	if isStep(c.Suite, c.Name) || isInstallStage(c.Name) {
		if len(c.details) == 0 {
			return
		}
		role = table.RoleVerdict
	}
	in := c.file.First
	c.file.Note(in, &format.Sign{Role: role, Level: table.Error, Component: c.TestID, State: string(c.Kind), Text: text, Line: c.Line, Fault: true, Aside: !c.Blocking})
	for _, detail := range c.details {
		if detail != text {
			c.file.Note(in, &format.Sign{Role: table.RoleTestBody, Component: c.TestID, Text: detail, Line: c.Line, Aside: !c.Blocking})
		}
	}
}
