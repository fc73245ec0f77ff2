// Package history generates synthetic CI runs as rows, for the tests and
// benchmarks of the statistics.
package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/internal/signature"
)

// Week is the last week of every history, and Monday its start.
const Week = "2026-W50"

// Monday is the start of Week.
var Monday = time.Date(2026, time.December, 7, 0, 0, 0, 0, time.UTC)

// Day is 24 hours.
const Day = 24 * time.Hour

// Run is a run under construction. It starts as a pass.
type Run struct {
	table.Rows
}

// NewRun returns a periodic run of an hour, on a revision of its own, that installed and passed the tests.
func NewRun(job string, start time.Time, tests ...string) *Run {
	id := strconv.FormatInt(start.UnixMilli(), 10)
	r := &Run{table.Rows{Run: table.Run{
		Job: job, BuildID: id, URL: "https://ci.example.test/" + job + "/" + id, JobType: "periodic", Revision: "rev-" + id,
		Result: table.Success, InstallResult: table.Success, Release: "4.21", Platform: "aws",
		StartedAt: start, FinishedAt: start.Add(time.Hour), DurationS: new(3600.0),
	}}}
	for _, name := range tests {
		r.Tests = append(r.Tests, table.Test{Suite: "e2e", Name: name, TestID: name, Status: table.Passed, Kind: table.CaseTest, Blocking: true})
	}
	return r
}

// OnPR makes it a run of one revision of a pull request.
func (r *Run) OnPR(number int64, revision string) *Run {
	r.Run.JobType, r.Run.Repo, r.Run.PR, r.Run.Revision = "presubmit", "example/product", number, revision
	return r
}

// Test returns the run's test of that name, or nil if its tests never ran.
func (r *Run) Test(name string) *table.Test {
	if i := slices.IndexFunc(r.Tests, func(t table.Test) bool { return t.Name == name }); i >= 0 {
		return &r.Tests[i]
	}
	return nil
}

// Flake makes a test fail and then pass within the run.
func (r *Run) Flake(name string) *Run {
	if t := r.Test(name); t != nil {
		t.Status, t.Message = table.Flaked, "timed out once"
	}
	return r
}

// FailTests fails tests, and with them the run unless they are informing.
func (r *Run) FailTests(names ...string) *Run {
	for _, name := range names {
		t := r.Test(name)
		if t == nil {
			continue
		}
		t.Status, t.Message = table.Failed, "assertion failed in "+name
		if t.Blocking && r.Findings == nil {
			r.Fail(table.Finding{CauseID: "test:" + name, Category: table.CategoryTest, Basis: table.BasisStructure, Title: name, Message: t.Message})
		}
	}
	return r
}

// FailInstall fails the run before its tests, for a cause that a rule knows.
func (r *Run) FailInstall(causeID string, category table.Category) *Run {
	r.Tests, r.Spans = nil, nil
	r.Run.InstallResult, r.Run.FailedStage = table.Failure, table.StageInfrastructure
	return r.Fail(table.Finding{CauseID: causeID, Category: category, Basis: table.BasisRule, Rule: causeID, Title: causeID, Message: "error: " + causeID})
}

// Fail fails the run with a cause.
func (r *Run) Fail(cause table.Finding) *Run {
	cause.Rank, cause.Signature = 1, signature.Of(cause.Message)
	r.Run.Result, r.Findings = table.Failure, []table.Finding{cause}
	return r
}

// Time adds a stage.
func (r *Run) Time(stage string, seconds float64, outcome table.Outcome) *Run {
	r.Spans = append(r.Spans, table.Span{Kind: table.SpanStage, Name: stage, DurationS: &seconds, TimeoutS: new(2400.0), Outcome: outcome})
	return r
}

// ForLake returns runs as laketest takes them.
func ForLake(runs []*Run) []laketest.Run {
	stored := make([]laketest.Run, len(runs))
	for i, r := range runs {
		stored[i].Rows = &r.Rows
	}
	return stored
}

func numbered(layout string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(layout, i)
	}
	return names
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
