// Package testrun makes one row for each test of a run, whichever formats reported it.
//
// A format calls Add for each attempt that it reads. Attempts from one source are merged as
// they come. Once the run is read, the core calls Finish, which keeps the best copy of a test
// that several sources report, marks the parents of subtests, notes each failure as evidence
// and gives the tests' verdict. A format's own Finish runs before that, and may change Cases.
package testrun

import (
	"cmp"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

// Rank says how far a source is trusted where another reports the same test.
type Rank int

// The ranks, best first.
const (
	// JUnit comes first so that a test keeps its name when a team adds a second report.
	JUnit Rank = iota
	// Report is any other file that a runner wrote for programs to read.
	Report
	// Console is what a runner printed into a log.
	Console
)

// Source is a set of results within which a second mention of a test is a second attempt.
// Between two sources it is a copy.
type Source struct {
	Format string
	Rank   Rank
	// Log is set where each file is a source by itself, as one log often repeats another.
	Log *format.File
}

// Printed returns the source of what a runner printed into one log.
func Printed(name string, log *format.File) Source { return Source{name, Console, log} }

// Attempt is one result of one test.
type Attempt struct {
	Suite, Class, Name string
	// Kind is a test if it is empty.
	Kind    table.TestKind
	Line    int64
	Seconds *float64
	// Informing says that a failure does not fail the job.
	Informing       bool
	Failed, Skipped bool
	// Reruns counts further tries that are reported with this one; PassedOnRerun says that the last of them passed.
	Reruns        int64
	PassedOnRerun bool
	// Message and Body describe the failure. Output stands in for Body where a log has the lines.
	Message, Body string
	Output        *Output
	// Echo says that the failure only repeats another, such as that of a subtest, and is no evidence.
	Echo bool
	// Session is nil for a report, all of whose attempts are of one session.
	Session *Session
	// Segment is where in a log the test ran; nil means the start of the file.
	Segment *format.Segment
}

// Case is all attempts at one suite, class and name in one source.
type Case struct {
	table.Test
	// File has the first failure, else the first mention.
	File *format.File
	// Role is that of the failure as evidence; with none, it is no evidence.
	Role table.Role
	// Details are the lines of the first failure that sound like errors.
	Details []Detail

	source  Source
	segment *format.Segment
	// messageLine is where the log has the failing assertion.
	messageLine int64
	// passedIn and failedIn are the sessions of the latest pass and failure.
	passedIn, failedIn         *Session
	passed, failed, passedLast bool
}

// Detail is one line of a failure.
type Detail struct {
	Text string
	Line int64
	id   signature.ID
}

// Add merges an attempt into its test, and returns that, or nil past the cap on tests.
func Add(f *format.File, source Source, a *Attempt) *Case {
	c := format.State[results](f.Run).pools[source.Rank].caseOf(f, source, a)
	if c == nil {
		return nil
	}
	if a.Session != nil && (!c.failed || c.passedLast) {
		a.Session.ranOthers = true
	}
	c.Blocking = c.Blocking && !a.Informing
	if a.Seconds != nil {
		total := *a.Seconds
		if c.DurationS != nil {
			total += *c.DurationS
		}
		c.DurationS = &total
	}
	if a.hasFailure() || !a.Skipped {
		c.Attempts += 1 + a.Reruns
	}
	if a.hasFailure() {
		if !c.failed {
			c.describeFailure(f, a)
		}
		c.failed, c.failedIn, c.passedLast = true, a.Session, false
	}
	if !a.Failed && (a.PassedOnRerun || !a.Skipped) {
		c.passed, c.passedIn, c.passedLast = true, a.Session, true
	}
	return c
}

func (a *Attempt) hasFailure() bool { return a.Failed || a.PassedOnRerun }

func newCase(f *format.File, source Source, a *Attempt) *Case {
	kind := cmp.Or(a.Kind, table.CaseTest)
	if kind == table.CaseTest && f.Run.Run.IsSummary {
		kind = table.CaseSummary
	}
	return &Case{File: f, source: source, Test: table.Test{
		Suite: a.Suite, Class: a.Class, Name: a.Name, Kind: kind, TestID: testID(a.Name), Component: ownerOf(a.Name),
		Blocking: true, Artifact: f.Path, Line: a.Line,
	}}
}

func (c *Case) describeFailure(f *format.File, a *Attempt) {
	c.File, c.segment, c.Artifact, c.Line = f, cmp.Or(a.Segment, f.First), f.Path, a.Line
	body := cmp.Or(a.Body, a.Output.String())
	c.SetMessage(assertionOf(a.Message, body))
	c.messageLine = cmp.Or(a.Output.lineOf(c.Message), a.Line)
	c.Details = troubledLines(cmp.Or(body, a.Message), func(offset int) int64 {
		if a.Body != "" || body == "" {
			return a.Line
		}
		return a.Output.lines[a.Output.lineAt(offset)].number
	})
	if !a.Echo {
		c.Role = table.RoleAssertion
	}
}

// SetMessage replaces the failing assertion.
func (c *Case) SetMessage(message string) {
	if c.Message, c.Signature = format.Clip(message, assertionBytes), ""; message != "" {
		c.Signature = signature.Of(c.Message)
	}
}

// Outcome sums up the attempts so far.
func (c *Case) Outcome() table.TestStatus {
	switch {
	case c.failed && c.passed && c.wasRetried():
		return table.Flaked
	case c.failed:
		return table.Failed
	case c.passed:
		return table.Passed
	}
	return table.Skipped
}

// wasRetried tells a flake from a test that passes in one configuration and fails in another.
// A later session was a retry if it ran nothing but failed tests, or if the job then passed.
func (c *Case) wasRetried() bool {
	return c.passedIn == c.failedIn || c.passedLast && (c.passedIn == nil || !c.passedIn.ranOthers || passedInCI(c.File.Run))
}

func passedInCI(run *format.Run) bool {
	for _, v := range run.Verdicts {
		if v.Judge == format.ByCI {
			return v.Result == table.Success
		}
	}
	return false
}

// Cases returns the run's tests so far, copies included.
func Cases(run *format.Run) (cases []*Case) {
	all := format.State[results](run)
	for rank := range all.pools {
		cases = all.pools[rank].appendTo(cases)
	}
	return cases
}

// From reports whether the test is from that source.
func (c *Case) From(source Source) bool { return c.source == source }

type results struct {
	pools    [Console + 1]pool
	sessions []*Session
}
