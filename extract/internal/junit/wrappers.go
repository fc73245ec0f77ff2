package junit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/cioperator"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

var stepCase = regexp.MustCompile(`^Run (?:multi-stage test|template) \S+ - (\S+) container \S+$`)

// readWrapper takes the step, and the end of its log where no other file has it, from one of ci-operator's cases.
func readWrapper(f *format.File, a *attempt, c *testCase) {
	m := stepCase.FindStringSubmatch(a.name)
	if m == nil {
		// A phase only repeats the failure of its step.
		if strings.HasSuffix(a.name, " phase") || isInstallStage(a.name) {
			c.details = nil
		}
		return
	}
	span := table.Span{Name: m[1], DurationS: a.seconds, Outcome: table.OutcomeSuccess, Line: a.line}
	if a.failed {
		c.blameLastError()
		span.Outcome, c.details = table.OutcomeFailure, nil
		if !cioperator.HasLog(f.Run, span.Name) {
			f.ReadLog(strings.NewReader(a.body), a.line, span.Name)
		}
	}
	cioperator.AddStep(f, span)
}

// blameLastError gives a step's case the message that its log ends on, short of the harness's own.
func (c *testCase) blameLastError() {
	for _, line := range slices.Backward(c.details) {
		if !strings.Contains(line, `"entrypoint"`) && !strings.Contains(line, "failed to execute wrapped command") {
			c.Message = format.Clip(line, assertionBytes)
			c.Signature = signature.Of(c.Message)
			return
		}
	}
}

var installStages = map[string]table.Stage{
	"configuration":              table.StageConfig,
	"infrastructure":             table.StageInfrastructure,
	"cluster bootstrap":          table.StageBootstrap,
	"cluster creation":           table.StageOperators,
	"cluster operator stability": table.StageOperators,
}

// judgeInstall reads junit_install.xml. Stages after the one that failed are absent, so only "overall" proves success.
func judgeInstall(cases []*testCase) {
	var overall, failed *testCase
	for _, c := range cases {
		name, isStage := strings.CutPrefix(c.Name, installStage)
		switch {
		case !isStage || c.Kind != table.CaseWrapper:
		case name == "overall":
			overall = c
		case c.Status == table.Failed && failed == nil:
			failed = c
		}
	}
	if failed == nil && overall != nil && overall.Status == table.Failed {
		failed = overall
	}
	switch {
	case failed != nil:
		stage := installStages[strings.TrimPrefix(failed.Name, installStage)]
		failed.file.AddVerdict(format.Verdict{Judge: format.ByState, Install: true, Result: table.Failure, Stage: stage, Line: failed.Line})
	case overall != nil && overall.passed:
		overall.file.AddVerdict(format.Verdict{Judge: format.ByState, Install: true, Result: table.Success, Line: overall.Line})
	}
}
