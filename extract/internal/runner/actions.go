package runner

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// actions reads GitHub Actions. Its log states no verdict: a step failed where
// the runner printed an error for it, and the job passed if it ended with none.
type actions struct {
	*job
	// heading is a "Run" group whose next line will show whether the runner or a script opened it.
	heading              *format.Line
	headingName          string
	inHeader, sawHeaders bool
	// inSettings is true in the part of a header that follows the script.
	inSettings bool
	// isScript is true in a run step, which fails by its exit code alone. An action fails with any error.
	isScript bool
	// exited holds the steps that ended on an exit code; scripts counts the run steps since the last of them.
	exited  []*step
	scripts int
	// firstStep is where the current job starts, in the log of a whole workflow.
	firstStep           int
	complete, cancelled bool
	// jobName and stepName are the columns of "gh run view --log".
	jobName, stepName string
	isNewStep         bool
}

// Steps that run whatever happened are few. A job that runs this many scripts after a failure has tolerated it.
const scriptsAfterTolerated = 3

func startsActions(l *format.Line) bool {
	return format.HasAnyPrefix(l.Text, "##[group]", "##[error]", "Current runner version: '")
}

func newActions(j *job) *actions {
	j.adopt()
	return &actions{job: j}
}

// hasColumns recognises "job<tab>step<tab>time text".
func hasColumns(head []byte) bool {
	first, _, _ := bytes.Cut(head[:min(len(head), 1024)], []byte("\n"))
	_, _, _, found := cutColumns(first)
	return found
}

func cutColumns(text []byte) (job, step, rest []byte, found bool) {
	job, rest, _ = bytes.Cut(text, []byte("\t"))
	step, rest, _ = bytes.Cut(rest, []byte("\t"))
	rest = bytes.TrimPrefix(rest, []byte("\uFEFF"))
	_, used := clock.ISO(rest)
	return job, step, rest, used == len("2006-01-02T15:04:05.0000000Z")
}

func (a *actions) takeColumns(l *format.Line, isAhead bool) (done bool) {
	job, step, rest, stamped := cutColumns(l.Text)
	switch turns := string(job) != a.jobName || string(step) != a.stepName; {
	case turns && !stamped:
		return true
	case turns && isAhead:
		return false
	}
	l.Text = rest
	if string(job) != a.jobName {
		a.settleJob()
		a.jobName, a.stepName, a.complete = string(job), "", false
	}
	if string(step) != a.stepName {
		a.stepName, a.isNewStep = string(step), true
	}
	return true
}

// hasNames reports whether the columns name the steps.
func (a *actions) hasNames() bool { return a.stepName != "" && a.stepName != "UNKNOWN STEP" }

func (a *actions) next(l *format.Line, name string) *step {
	a.inHeader, a.isScript = false, false
	a.current().pass()
	s := a.begin(l, name)
	s.startsJob = a.firstStep == len(a.steps)-1
	return s
}

func (a *actions) line(l *format.Line) {
	if a.isNewStep && a.hasNames() {
		a.next(l, a.stepName).cleanup = strings.HasPrefix(a.stepName, "Post ") || a.stepName == "Complete job"
	}
	if a.isNewStep = false; len(l.Text) == 0 {
		return
	}
	if a.heading != nil {
		a.confirmHeading(l)
	}
	switch {
	case format.HasPrefix(l.Text, "##["):
		a.command(l)
	case a.inHeader:
		a.isScript = a.isScript || format.HasPrefix(l.Text, "shell: ")
		l.Level, l.Role, l.Fault = "", "", false
		if a.inSettings = a.inSettings || format.HasAnyPrefix(l.Text, "shell: ", "with:", "env:"); a.inSettings {
			claim(l)
		} else {
			echo(l)
		}
	case format.HasPrefix(l.Text, "[command]"):
		echo(l)
	case format.HasPrefix(l.Text, "Current runner version: '") && !a.hasNames():
		if a.complete {
			a.settleJob()
		}
		a.next(l, "Set up job")
		a.complete = false
	case string(l.Text) == "Post job cleanup.":
		a.cleanUp(l, "Post job cleanup")
	case string(l.Text) == "Cleaning up orphan processes":
		a.cleanUp(l, "Complete job")
		a.complete = true
	case a.current().cleanup && format.HasAnyPrefix(l.Text, "Cache saved with key: ", "Cache hit occurred on the primary key "):
		// GitHub's own actions save their caches only in a job that has not failed.
		a.excuseAll()
	}
}

func (a *actions) cleanUp(l *format.Line, name string) {
	if claim(l); !a.hasNames() {
		a.next(l, name).cleanup = true
	}
}

func (a *actions) command(l *format.Line) {
	name, text, _ := bytes.Cut(l.Text[len("##["):], []byte("]"))
	switch string(name) {
	case "error":
		a.error(l, text)
	case "warning":
		l.Level = table.Warning
	case "group":
		if claim(l); format.HasPrefix(text, "Run ") {
			a.heading, a.headingName = &format.Line{Number: l.Number, Time: l.Time}, string(text)
		}
	case "endgroup":
		claim(l)
		a.inHeader = false
	default:
		claim(l)
	}
}

// confirmHeading starts a step if this line is the first of a step's header: its script, or its inputs.
func (a *actions) confirmHeading(l *format.Line) {
	heading, command := a.heading, strings.TrimPrefix(a.headingName, "Run ")
	a.heading = nil
	isScript := string(format.Unindent(l.Text)) == command
	isHeader := isScript || format.HasAnyPrefix(l.Text, "with:", "env:", "shell: ", "##[endgroup]")
	if !isHeader && a.sawHeaders {
		return
	}
	if !a.hasNames() {
		a.next(heading, a.headingName)
	}
	a.inSettings = false
	a.inHeader, a.isScript, a.sawHeaders = isHeader, isScript, a.sawHeaders || isHeader
	if isScript {
		a.scripts++
	}
}

func (a *actions) error(l *format.Line, text []byte) {
	l.Level, a.inHeader = table.Error, false
	s := a.current()
	switch {
	case format.HasPrefix(text, "The operation was canceled"):
		a.cancelled, s.scope.Failed = a.cancelled || !s.failed(), true
		if s.outcome == "" {
			s.outcome = table.OutcomeUnknown
		}
	case format.HasPrefix(text, "Process completed with exit code "):
		exitCode(l)
		if a.scripts > scriptsAfterTolerated && !a.listsFailure(a.exited...) {
			a.excuseAll()
		}
		s.fail()
		a.exited, a.scripts = append(a.exited[:min(len(a.exited), mostSteps)], s), 0
	case format.HasPrefix(text, "The process '") && format.Contains(text, "failed with exit code"):
		exitCode(l)
		s.fail()
	case !a.isScript || format.HasAnyPrefix(text, "The action ", "The job ", "The runner has received a shutdown", "An error occurred trying to start process"):
		if s.fail(); len(a.exited) == 0 {
			a.scripts = 0
		}
	}
}

func (a *actions) jobSteps() []*step { return a.steps[min(a.firstStep, len(a.steps)):] }

func (a *actions) excuseAll() {
	for _, s := range a.jobSteps() {
		if s.scope.Failed {
			s.excuse()
		}
	}
}

// listsFailure reports whether the run's metadata has a failed step at the time of one of these.
func (a *actions) listsFailure(steps ...*step) bool {
	return slices.ContainsFunc(a.file.Run.Spans, func(span table.Span) bool {
		if span.Kind != table.SpanStep || span.Outcome != table.OutcomeFailure || span.DurationS == nil || span.Artifact == a.file.Path {
			return false
		}
		// The API gives whole seconds.
		from := format.Micros(span.StartedAt)
		to := from + int64(*span.DurationS*1e6) + time.Second.Microseconds()
		return slices.ContainsFunc(steps, func(s *step) bool { return s.scope.Failed && from <= s.start && s.start < to })
	})
}

// settleJob keeps, of a job's failed steps, the one that failed it. A later one only missed what that should have made.
func (a *actions) settleJob() {
	steps := a.jobSteps()
	// An action may report an error and pass.
	if len(a.exited) == 0 && a.scripts > scriptsAfterTolerated && !a.cancelled && !a.listsFailure(steps...) {
		a.excuseAll()
	}
	a.firstStep = len(a.steps)
	first := slices.IndexFunc(steps, func(s *step) bool { return s.scope.Failed && a.listsFailure(s) })
	if first < 0 {
		first = slices.IndexFunc(steps, func(s *step) bool { return s.scope.Failed && slices.Contains(a.exited, s) })
	}
	if first < 0 {
		first = slices.IndexFunc(steps, func(s *step) bool { return s.scope.Failed })
	}
	for i, s := range steps {
		if s.scope.Failed && i != first {
			s.excuse()
		}
	}
	a.exited, a.scripts = nil, 0
}

func (a *actions) end() table.Result {
	if a.complete {
		a.current().pass()
	}
	a.settleJob()
	switch {
	case slices.ContainsFunc(a.steps, func(s *step) bool { return s.scope.Failed && s.failed() }):
		return table.Failure
	case a.cancelled:
		return table.Aborted
	case a.complete:
		return table.Success
	}
	return ""
}
