// Package cioperator reads OpenShift CI's steps from the step graph or the
// build log, and tells which lines of that log each step printed.
package cioperator

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/ci/prow"
)

// Format gives a span for each step, and the run's failed step.
var Format = format.Format{
	Name:    format.CIOperator,
	Version: 1,
	Wants: func(p format.Path) format.Want {
		return format.WantIf(p.Base == "ci-operator-step-graph.json", table.KindMetadata)
	},
	Claims: func(f *format.File) bool {
		return jsondoc.Starts(f.Head) && format.Contains(f.Head, `"dependencies"`) && format.Contains(f.Head, `"started_at"`)
	},
	Read:    readGraph,
	Headers: []format.Header{{First: "DIWEFT", Peel: peel}},
	Breaks:  format.Breaks{Start: []string{`error: (?:failed to execute|could not run|some steps)`, `\* could not run steps`}},
	Watch:   func(f *format.File) format.Watcher { return &watcher{file: f} },
	Cues:    cues,
	Finish:  finish,
}

type steps struct {
	// failed lists the steps that failed, by source and then in the order in which they did.
	failed []string
	// excused are those whose failure did not fail the job.
	excused []string
	logged  []string
}

// AddStep adds the span of a step, and notes it if it failed.
func AddStep(f *format.File, span table.Span) {
	span.Kind = table.SpanStep
	f.AddSpan(span)
	if span.Outcome == table.OutcomeFailure {
		noteFailure(f.Run, span.Name)
	}
}

func noteFailure(run *format.Run, step string) {
	s := format.State[steps](run)
	s.failed = with(s.failed, step)
}

func with(list []string, step string) []string {
	const mostSteps = 1000
	if len(list) == mostSteps || slices.Contains(list, step) {
		return list
	}
	return append(list, step)
}

// HasLog reports whether a file that was read holds the step's log, or the end of it.
func HasLog(run *format.Run, step string) bool {
	return slices.Contains(format.State[steps](run).logged, step) || slices.ContainsFunc(run.Files, func(f *format.File) bool {
		return f.Kind == table.KindStepLog && f.Status == table.Parsed && f.First.Scope.Step == step
	})
}

// lateness orders failed steps whose times are not known: cleaning up comes after the work.
func lateness(step string) int {
	if !prow.IsBlocking(step) {
		return 2
	}
	for _, word := range []string{"deprovision", "teardown", "destroy", "cleanup", "-dump"} {
		if strings.Contains(step, word) {
			return 1
		}
	}
	return 0
}

func finish(run *format.Run) {
	s := format.State[steps](run)
	if run.Policy.Blocks == nil && len(s.failed)+len(s.logged) > 0 { // a log that was saved away from its build
		run.Policy.Blocks = prow.IsBlocking
	}
	failed := slices.DeleteFunc(s.failed, func(step string) bool { return slices.Contains(s.excused, step) || strings.Contains(step, "-observer") })
	slices.SortStableFunc(failed, func(a, b string) int { return cmp.Compare(lateness(a), lateness(b)) })
	if len(failed) > 0 {
		run.Run.FailedStep = failed[0]
	}
}

type graphStep struct {
	Name       string      `json:"name"`
	StartedAt  string      `json:"started_at"`
	FinishedAt string      `json:"finished_at"`
	Nanos      *float64    `json:"duration"`
	Failed     bool        `json:"failed"`
	Substeps   []graphStep `json:"substeps"`
	line       int64
}

func readGraph(f *format.File, r io.Reader) error {
	f.Kind = table.KindMetadata
	d := jsondoc.NewDecoder(r, f.Run.Limits)
	var all []graphStep
	err := d.Elements(func() error {
		step := graphStep{line: d.Line()}
		if err := jsondoc.Decode(d, &step); err != nil {
			return err
		}
		for _, substep := range step.Substeps {
			substep.line = step.line
			all = append(all, substep)
		}
		if len(step.Substeps) == 0 || step.Failed && !slices.ContainsFunc(step.Substeps, func(s graphStep) bool { return s.Failed }) {
			all = append(all, step)
		}
		return nil
	})
	slices.SortStableFunc(all, func(a, b graphStep) int { return cmp.Compare(clock.Parse(a.FinishedAt), clock.Parse(b.FinishedAt)) })
	for _, step := range all {
		if step.StartedAt != "" || step.Failed {
			AddStep(f, step.span())
		}
	}
	return d.Explain(err)
}

func (s graphStep) span() table.Span {
	start, end := clock.Parse(s.StartedAt), clock.Parse(s.FinishedAt)
	span := table.Span{Name: s.Name, StartedAt: format.Time(start), DurationS: format.Between(start, end), Outcome: table.OutcomeSuccess, Line: s.line}
	if s.Nanos != nil {
		span.DurationS = new(*s.Nanos / 1e9)
	}
	if s.Failed {
		span.Outcome = table.OutcomeFailure
	} else if end == 0 {
		span.Outcome = table.OutcomeUnknown
	}
	return span
}
