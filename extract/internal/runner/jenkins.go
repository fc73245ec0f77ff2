package runner

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// jenkins reads the stages of a pipeline and the build steps of a freestyle
// job. A pipeline says only at its end that it failed, and not where.
type jenkins struct {
	*job
	// stages are the open ones, outermost first.
	stages []string
	// parallel counts the open parallel blocks. Their branches' lines are mixed, so together they are one step.
	parallel    int
	opensStage  bool
	pipelineEnd *step
	result      table.Result
	isUnstable  bool
}

var (
	jenkinsResults = map[string]table.Result{
		"Finished: SUCCESS": table.Success, "Finished: FAILURE": table.Failure, "Finished: UNSTABLE": table.Failure,
		"Finished: ABORTED": table.Aborted, "Finished: NOT_BUILT": table.Aborted,
	}
	jenkinsLaunch = regexp.MustCompile(`^\[[^\]]+\] \$ "?(\S+?)"?(?: |$)`)
	jenkinsShell  = regexp.MustCompile(`(?:jenkins|hudson)\d+\.(?:sh|bat|ps1)`)
	jenkinsBlame  = regexp.MustCompile(`^Build step '(.+)' (?:marked build as failure|changed build result to (FAILURE|UNSTABLE))`)
)

func startsJenkins(l *format.Line) bool {
	return format.HasAnyPrefix(l.Text, "[Pipeline] ", "Running as SYSTEM", "Building in workspace ", "Building remotely on ") ||
		format.HasPrefix(l.Text, "Finished: ") && jenkinsResults[string(l.Text)] != "" || format.HasPrefix(l.Text, "Build step '") && jenkinsBlame.Match(l.Text)
}

func newJenkins(j *job) *jenkins {
	j.adopt()
	return &jenkins{job: j}
}

func (j *jenkins) line(l *format.Line) {
	text := l.Text
	switch {
	case len(text) == 0:
	case format.HasPrefix(text, "[Pipeline] "):
		claim(l)
		j.pipeline(l, string(text[len("[Pipeline] "):]))
	case format.HasPrefix(text, "+ ") && isCommand(text[2:]):
		j.current().commands.begin(l, text[2:])
	case format.HasPrefix(text, " > git"), format.HasPrefix(text, "Failed in branch "):
		claim(l)
	case text[0] == '[' && format.Contains(text, "] $ "):
		j.launch(l)
	case format.HasPrefix(text, "Build step '"):
		j.blame(l)
	case format.HasPrefix(text, `Stage "`) && format.Contains(text, `" skipped due to `):
		if claim(l); j.parallel == 0 {
			j.current().outcome = table.OutcomeSkipped
		}
	case string(text) == "Post stage" && j.parallel == 0:
		claim(l)
		j.begin(l, "").cleanup = true
	case format.HasPrefix(text, "ERROR: script returned exit code "):
		// Within a stage, it is catchError that prints this.
		if exitCode(l); j.pipelineEnd == nil {
			j.current().fail()
		}
	case format.HasPrefix(text, "Finished: ") && jenkinsResults[string(text)] != "":
		exitCode(l)
		j.result, j.isUnstable = jenkinsResults[string(text)], format.HasSuffix(text, "UNSTABLE")
		l.Known, l.Level = j.result == table.Success, ""
	}
}

func (j *jenkins) pipeline(l *format.Line, marker string) {
	opensStage := j.opensStage
	j.opensStage = marker == "stage"
	switch {
	case marker == "parallel":
		if j.parallel++; j.current().name == "" {
			j.begin(l, "parallel")
		}
	case marker == "// parallel":
		j.parallel = max(0, j.parallel-1)
	case j.parallel > 0:
	case opensStage && strings.HasPrefix(marker, "{ ("):
		name := strings.TrimSuffix(marker[len("{ ("):], ")")
		j.stages = append(j.stages[:min(len(j.stages), mostSteps)], name)
		j.begin(l, name).cleanup = slices.ContainsFunc(j.stages, isCleanupStage)
	case marker == "// stage":
		j.stages = j.stages[:max(0, len(j.stages)-1)]
		j.begin(l, "")
	case marker == "End of Pipeline":
		j.pipelineEnd = j.begin(l, "")
	}
}

func isCleanupStage(name string) bool {
	return name == "Declarative: Post Actions" || cleanupWords.In(name)
}

func (j *jenkins) launch(l *format.Line) {
	m := jenkinsLaunch.FindSubmatch(l.Text)
	if m == nil || len(j.stages) > 0 {
		return
	}
	name := string(m[1][bytes.LastIndexAny(m[1], `/\`)+1:])
	if jenkinsShell.Match(l.Text) {
		name = "Execute shell"
	}
	j.begin(l, name)
	echo(l)
}

func (j *jenkins) blame(l *format.Line) {
	m := jenkinsBlame.FindSubmatch(l.Text)
	if m == nil {
		return
	}
	if exitCode(l); j.hasFailed() {
		return
	}
	s := j.current()
	// A publisher changes the result for what the step before it did.
	if len(m[2]) == 0 {
		s.name = nameOf(string(m[1]))
	}
	s.fail()
	j.isOver = true
}

func (j *jenkins) end() table.Result {
	if j.result == "" && j.hasFailed() {
		return table.Failure
	}
	if j.result == "" || j.result == table.Success {
		return j.result
	}
	switch {
	case j.hasFailed():
	case j.isUnstable:
		// Any stage may have run the tests that failed.
		for _, s := range j.steps {
			s.scope.Failed = !s.cleanup && s.outcome == ""
		}
		j.namesNoStep = true
	case j.result == table.Aborted:
		j.lastWork().scope.Failed = true
	default:
		j.lastWork().fail()
	}
	if j.pipelineEnd != nil {
		// The exception that ended the pipeline is printed here.
		j.pipelineEnd.scope.Failed = true
	}
	return j.result
}
