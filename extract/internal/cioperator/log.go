package cioperator

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/ci/prow"
)

// INFO[2025-03-09T11:55:01Z] text
func peel(l *format.Line) bool {
	if len(l.Text) < 25 || l.Text[4] != '[' {
		return false
	}
	level := format.LevelOf(l.Text[:4])
	at, used := clock.ISO(l.Text[5:])
	if level == "" || used == 0 || !format.HasPrefix(l.Text[5+used:], "]") {
		return false
	}
	l.Format, l.Level, l.Opened, l.Time, l.File.Run.Anchor = format.CIOperator, level, true, at, at
	l.Text = l.Text[min(len(l.Text), 7+used):]
	return true
}

type watcher struct {
	file *format.File
	// spoke is true once ci-operator has printed a line. In the tail of a log, what comes before is a step's.
	spoke bool
	// broken is true once a blocking step has failed; what ci-operator says after that is only a consequence.
	broken, inSummary bool
	phase             string
	running           []table.Span
}

var stepStarts = []string{"Step ", "Pod ", "Running ", "Executing pod", "Logs for container ", "Container ", "Resolved release"}

var cues = format.Cues{
	Formats: []string{format.CIOperator, format.JSONLog},
	Starts:  append([]string{"Some steps failed:", "* could not run steps", "Reporting job state '", "error: "}, stepStarts...),
}

func (w *watcher) Line(l *format.Line) {
	text := format.Unindent(l.Text)
	if len(text) == 0 || l.Format == format.Klog || l.Format == format.Journal {
		return
	}
	if w.file.Run.Run.IsSummary {
		w.noteChildren(text)
	}
	switch {
	case w.summaryLine(l, text):
	case l.Format == format.JSONLog && string(l.Component) == "entrypoint":
		if l.Fault = format.IsGrave(l.Level); format.HasPrefix(text, "Process did not finish before") {
			w.conclude(l, table.Failure)
		}
	case format.HasPrefix(text, "error: failed to execute wrapped command"):
		l.Fault = true
	case l.Format == format.CIOperator:
		if !w.stepLine(l) && w.file.Scope().Step != "" && w.file.Kind != table.KindStepLog {
			w.returnToHarness()
		}
		w.spoke = true
	case l.Time != 0 && (l.Plain() || l.Format == format.JSONLog) && w.file.Kind != table.KindStepLog && w.stepLine(l):
		// Before 2021 it wrote with Go's log package.
		w.spoke, l.Format = true, format.CIOperator
	}
}

func (w *watcher) Idle() bool { return !w.inSummary && !w.file.Run.Run.IsSummary }

var (
	stepEnd    = regexp.MustCompile(`^(?:Step|Pod) (\S+) (succeeded|failed) after (\w[\w.]*?)\.?$`)
	stepStart  = regexp.MustCompile(`^(?:Running step (\S+)\.|Executing pod "(\S+)"|Running pod (\S+))$`)
	stepLog    = regexp.MustCompile(`^Logs for container \S+ in pod (\S+):$`)
	oldFailure = regexp.MustCompile(`^Container \S+ in pod (\S+) failed`)
	bestEffort = regexp.MustCompile(`^Pod (\S+) is running in best-effort mode`)
	release    = regexp.MustCompile(`^Resolved release latest to \S+?(?::(\d+\.\d+\.\d+\S*)|@(sha256:\w+))$`)
)

func (w *watcher) stepLine(l *format.Line) bool {
	if !format.HasAnyPrefix(l.Text, stepStarts...) {
		return false
	}
	text := string(l.Text)
	if m := stepEnd.FindStringSubmatch(text); m != nil {
		w.endStep(l, m[1], m[2] == "failed", format.Seconds(m[3]))
	} else if m := oldFailure.FindStringSubmatch(text); m != nil {
		w.endStep(l, m[1], true, nil)
	} else if m := stepStart.FindStringSubmatch(text); m != nil {
		w.startStep(l, m[1]+m[2]+m[3], m[1] == "")
	} else if m := stepLog.FindStringSubmatch(text); m != nil {
		w.enterStep(m[1])
	} else if m := bestEffort.FindStringSubmatch(text); m != nil {
		s := format.State[steps](w.file.Run)
		s.excused = with(s.excused, m[1])
	} else if m := release.FindStringSubmatch(text); m != nil {
		row := &w.file.Run.Run
		row.Payload = cmp.Or(row.Payload, m[1])
		if row.Revision == "" && row.PR == 0 {
			row.Revision = m[1] + m[2]
		}
	} else if phase, found := strings.CutPrefix(text, "Running multi-stage phase "); found {
		w.phase = phase
	} else if !strings.HasPrefix(text, "Step phase ") {
		return false
	}
	l.Known = true
	return true
}

func (w *watcher) startStep(l *format.Line, step string, printsInline bool) {
	const mostRunning = 100
	if len(w.running) < mostRunning {
		w.running = append(w.running, table.Span{Name: step, Detail: w.phase, StartedAt: format.Time(l.Time), Outcome: table.OutcomeUnknown, Line: l.Number})
	}
	if printsInline {
		w.file.Enter(step)
	}
}

func (w *watcher) enterStep(step string) {
	w.file.Enter(step)
	s := format.State[steps](w.file.Run)
	s.logged = with(s.logged, step)
}

func (w *watcher) endStep(l *format.Line, step string, failed bool, seconds *float64) {
	if !w.spoke && w.file.Kind != table.KindStepLog {
		w.file.Scope().Step = step
	}
	w.broken = w.broken || failed && prow.IsBlocking(step)
	if w.file.Scope().Step == step && !failed {
		w.file.Recover()
	}
	w.returnToHarness()

	span := table.Span{Name: step, Detail: w.phase, Line: l.Number}
	if at := slices.IndexFunc(w.running, func(s table.Span) bool { return s.Name == step }); at >= 0 {
		span = w.running[at]
		w.running = slices.Delete(w.running, at, at+1)
	} else if seconds == nil {
		// Each container of the pod reports the same failure.
		noteFailure(w.file.Run, step)
		return
	} else if l.Time != 0 {
		span.StartedAt = format.Time(l.Time - int64(*seconds*1e6))
	}
	span.Outcome, span.DurationS = table.OutcomeSuccess, cmp.Or(seconds, format.Between(format.Micros(span.StartedAt), l.Time))
	if failed {
		span.Outcome = table.OutcomeFailure
	}
	AddStep(w.file, span)
}

func (w *watcher) returnToHarness() { w.file.Enter("").Aside = w.broken }

var (
	failedPod  = regexp.MustCompile(`pod "([^"]+)" (?:failed|exceeded)`)
	failedStep = regexp.MustCompile(`could not run steps: step (\S+) failed`)
)

// summaryLine reads the end of the log, which names each failed pod and repeats its last lines.
func (w *watcher) summaryLine(l *format.Line, text []byte) bool {
	switch {
	case format.HasAnyPrefix(text, "Some steps failed:", "error: some steps failed:"):
		w.conclude(l, table.Failure)
		w.inSummary, l.Known = true, true
	case format.HasAnyPrefix(text, "* could not run steps", "error: could not run steps"):
		w.conclude(l, table.Failure)
		w.inSummary = true
		w.failureLine(l, text)
	case w.inSummary && l.Plain() && format.Contains(text, `steps failed: "`):
		w.failureLine(l, text)
	case format.HasPrefix(text, "Reporting job state '"):
		if l.Known = true; format.HasPrefix(text, "Reporting job state 'succeeded'") {
			w.conclude(l, table.Success)
		} else {
			w.conclude(l, table.Failure)
		}
	case w.inSummary && (format.HasPrefix(text, "Link to ") || format.HasPrefix(text, "Container ") && format.Contains(text, " exited with code ")):
		l.Known = format.HasSuffix(text, "reason Error") || format.HasPrefix(text, "Link to ")
	default:
		return false
	}
	return true
}

func (w *watcher) failureLine(l *format.Line, text []byte) {
	if m := failedPod.FindSubmatch(text); m != nil {
		noteFailure(w.file.Run, string(m[1]))
		w.enterStep(string(m[1]))
	} else {
		if m := failedStep.FindSubmatch(text); m != nil && !w.broken {
			noteFailure(w.file.Run, string(m[1]))
		}
		w.file.Enter("")
	}
	l.Text, l.Format, l.Level, l.Role, l.Opened = bytes.TrimPrefix(text, []byte("* ")), format.CIOperator, table.Error, table.RoleVerdict, true
}

func (w *watcher) conclude(l *format.Line, result table.Result) {
	w.file.AddVerdict(format.Verdict{Judge: format.ByHarness, Result: result, Line: l.Number})
}

var runLink = regexp.MustCompile(`/view/gs/[\w./-]+/(\d{19})\b`)

func (w *watcher) noteChildren(text []byte) {
	const mostChildren = 500
	if !format.Contains(text, "/view/gs/") {
		return
	}
	row := &w.file.Run.Run
	for _, m := range runLink.FindAllSubmatch(text, -1) {
		if build := string(m[1]); build != row.BuildID && len(row.ChildBuilds) < mostChildren && !slices.Contains(row.ChildBuilds, build) {
			row.ChildBuilds = append(row.ChildBuilds, build)
		}
	}
}

func (w *watcher) End() {
	for _, span := range w.running {
		AddStep(w.file, span)
	}
}
