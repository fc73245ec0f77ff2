// Package runner cuts a job's log into steps by the markers of GitHub Actions,
// GitLab, Jenkins and Travis, or by a shell's trace, and takes the runner's verdict.
//
// Each step is a scope of the file. A step that passed has overcome what it
// printed, and what follows the failed step is cleanup and cannot be the cause.
package runner

import (
	"cmp"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format gives a span for each step and command, the failed step, and a verdict.
var Format = format.Format{
	Name:    "runner",
	Version: 1,
	Breaks:  format.Breaks{Start: []string{`Finished: (?:SUCCESS|FAILURE|ABORTED)`}},
	Watch:   watch,
	Finish:  finish,
}

// dialect reads the markers of one runner.
type dialect interface {
	line(*format.Line)
	// end settles which steps failed, and returns the runner's verdict, or "" where the log stops without one.
	end() table.Result
}

type watcher struct {
	job job
	// dialect is that of the first marker. Those of other runners are then only output that a step quotes.
	dialect dialect
	trace   trace
}

func watch(f *format.File) format.Watcher {
	if !f.IsOutput() {
		return nil
	}
	w := &watcher{job: job{file: f}}
	w.trace.job = &w.job
	if hasColumns(f.Head) {
		actions := newActions(&w.job)
		w.dialect, f.Unwrap = actions, actions.takeColumns
	}
	return w
}

func (w *watcher) Line(l *format.Line) {
	if w.dialect == nil {
		if w.dialect = w.recognise(l); w.dialect == nil {
			w.trace.line(l)
			return
		}
	}
	w.job.saw(l)
	w.dialect.line(l)
}

// startsMarker holds the first bytes of the lines by which a runner is recognised.
var startsMarker = format.NewFirstBytes("#[BCDEFJRTUst")

func (w *watcher) recognise(l *format.Line) dialect {
	switch {
	case l.Opened || !startsMarker.Of(l.Text) && !hides(l, "travis_") && !hides(l, "section_"):
		return nil
	case startsActions(l):
		return newActions(&w.job)
	case startsTravis(l):
		return newTravis(&w.job)
	case startsGitLab(l):
		return newGitLab(&w.job)
	case startsJenkins(l):
		return newJenkins(&w.job)
	}
	return nil
}

func (w *watcher) End() {
	all := format.State[jobs](w.job.file.Run)
	if w.dialect == nil {
		if w.trace.end(); len(w.trace.commands.list) > 1 {
			all.traces = append(all.traces, &w.trace)
		}
		return
	}
	w.job.file.Unwrap = nil
	w.job.close(w.dialect.end())
	all.list = append(all.list, &w.job)
}

// jobs are the logs of a run that had markers. A workflow has one for each of its jobs.
type jobs struct {
	list   []*job
	traces []*trace
}

// gravity orders verdicts: one failed job fails the run, and one that is cut off keeps it from passing.
var gravity = map[table.Result]int{table.Success: 1, "": 2, table.Aborted: 3, table.Failure: 4}

func finish(run *format.Run) {
	all := format.State[jobs](run)
	if len(all.list) == 0 {
		if !slices.ContainsFunc(run.Spans, func(s table.Span) bool { return s.Kind == table.SpanStep }) {
			for _, t := range all.traces {
				t.addSpans()
			}
		}
		return
	}
	worst := slices.MaxFunc(all.list, func(a, b *job) int { return cmp.Compare(gravity[a.result], gravity[b.result]) })
	if worst.result != "" {
		worst.file.AddVerdict(format.Verdict{Judge: format.ByHarness, Result: worst.result, Line: worst.lastLine})
	} else if worst.stopsOnFailure() {
		worst.file.AddVerdict(format.Verdict{Judge: format.ByCommand, Result: table.Failure, Line: worst.lastLine})
		if !worst.namesNoStep {
			worst.failedStep = worst.current().name
		}
	}
	run.Run.FailedStep = cmp.Or(run.Run.FailedStep, worst.failedStep)
}

// claim marks a line as the runner's own, and no evidence.
func claim(l *format.Line) { l.Known, l.Origin = true, format.FromRunner }

// echo marks a line that only shows a command.
func echo(l *format.Line) { l.Known, l.Origin = true, format.FromCommand }

// exitCode marks the runner's report that a command failed, which is evidence of the last resort.
func exitCode(l *format.Line) { l.Origin, l.Level = format.FromRunner, table.Error }

// hides reports whether the line starts with a marker that its text was drawn over.
func hides(l *format.Line, marker string) bool {
	const nearStart = 80
	return len(l.Raw) > len(l.Text)+len(marker) && format.Contains(l.Raw[:min(len(l.Raw), nearStart)], marker)
}

// source returns the line with the markers that a terminal would draw over.
func source(l *format.Line) []byte {
	if l.Raw != nil {
		return l.Raw
	}
	return l.Text
}
