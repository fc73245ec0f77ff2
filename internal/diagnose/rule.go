// Package diagnose turns a run's evidence into ranked findings. It is a pure
// function of that evidence and the rules, so explain, ingest and "rules apply" agree.
package diagnose

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/installwords"
)

// Rule is one known cause, as its file states it.
type Rule struct {
	ID       string         `yaml:"id"`
	Title    string         `yaml:"title"`
	Category table.Category `yaml:"category"`
	Advice   string         `yaml:"advice"`
	// AdviceIf is added to Advice where the run is of that kind.
	AdviceIf AdviceIf `yaml:"advice_if"`
	// Match and Unless are regular expressions over a record. A group named
	// "key" is added to the cause's id; one named "component" says who is at fault.
	Match  []string `yaml:"match"`
	Unless []string `yaml:"unless"`
	// Strength says what the rule outranks; In and Stages say where it applies.
	Strength Strength      `yaml:"strength"`
	In       []Place       `yaml:"in"`
	Stages   []table.Stage `yaml:"stages"`
	// From confines it to the records of some installers, journal units or Ansible tasks; each is a regular expression for a whole name.
	From []string `yaml:"from"`
	// ByError gives each innermost error a cause of its own.
	ByError   bool     `yaml:"by_error"`
	Component string   `yaml:"component"`
	Owner     string   `yaml:"owner"`
	Bug       string   `yaml:"bug"`
	Examples  Examples `yaml:"examples"`

	// File and Line say where the rule is stated.
	File    string `yaml:"-"`
	Line    int    `yaml:"-"`
	BuiltIn bool   `yaml:"-"`

	match, unless, from []pattern
}

// pattern is compiled when it is first tried, which most never are.
type pattern struct {
	tree   *syntax.Regexp
	regexp func() *regexp.Regexp
}

func parsePattern(source string) (pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	return pattern{tree, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}, err
}

// AdviceIf is advice that fits only some runs.
type AdviceIf struct {
	// Payload is for a run of a release payload, and CI for any job's run, whose cluster is gone. Local is for the rest.
	Payload string `yaml:"payload"`
	CI      string `yaml:"ci"`
	Local   string `yaml:"local"`
}

func (r *Rule) adviceFor(run *table.Run) string {
	parts := []string{r.Advice, r.AdviceIf.Local, ""}
	if run.Job != "" {
		parts[1] = r.AdviceIf.CI
	}
	if run.Payload != "" {
		parts[2] = r.AdviceIf.Payload
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// Examples are records that a rule must and must not match.
type Examples struct {
	Match   []string `yaml:"match"`
	NoMatch []string `yaml:"no_match"`
}

// Strength is a rule's place in the order of precedence.
type Strength string

// The strengths, strongest first.
const (
	// Definite is a provider's code, a registry's answer or a validation error.
	Definite Strength = "definite"
	// Lasting is a DNS, proxy or TLS error that lasted to the end.
	Lasting Strength = "lasting"
	// State is a failing node or operator.
	State Strength = "state"
	// Weak is a cause only where nothing says more.
	Weak Strength = "weak"
	// Hint goes by the words of an error that no closer rule knows.
	Hint Strength = "hint"
	// Script is a fault of the job's own script, which after an installer's error is only its consequence.
	Script Strength = "script"
	// Limit is a time limit of the CI system.
	Limit Strength = "limit"
	// Symptom says where a run stopped, not why.
	Symptom Strength = "symptom"
	// Echo only repeats that something failed.
	Echo Strength = "echo"
	// Noise is never a cause.
	Noise Strength = "noise"
)

var strengths = []Strength{Definite, Lasting, State, Weak, Hint, Script, Limit, Symptom, Echo, Noise}

// Place is a source of evidence.
type Place string

// The places.
const (
	// InOutput is what the run itself printed.
	InOutput      Place = "output"
	InConditions  Place = "conditions"
	InEvents      Place = "events"
	InClusterLogs Place = "cluster_logs"
	InTests       Place = "tests"
	// InInstallErrors is the part of the output on which an installer, a playbook or Terraform ended.
	InInstallErrors Place = "install_errors"
)

var places = []Place{InOutput, InConditions, InEvents, InClusterLogs, InTests, InInstallErrors}

func placeOf(e *table.Evidence) Place {
	switch e.Role {
	case table.RoleCondition:
		return InConditions
	case table.RoleEvent, table.RolePod:
		return InEvents
	case table.RoleAssertion, table.RoleTestBody:
		return InTests
	case table.RoleVerdict:
		return InOutput
	}
	if e.Kind == table.KindPodLog || e.Kind == table.KindJournal || e.Kind == table.KindBundle {
		return InClusterLogs
	}
	return InOutput
}

// isInstallError reports whether a tool ended on the evidence. The fatal level of a logger
// says so of any tool; a bare "fatal: " is git's or a compiler's. Where no tool is named, the error's words tell.
func isInstallError(e *table.Evidence) bool {
	isLoggedFatal := e.Level == table.Fatal && !strings.HasPrefix(strings.ToLower(e.Sample[:min(len(e.Sample), len("fatal"))]), "fatal")
	return e.Role == table.RoleVerdict && (e.Stage != "" || e.Component != "" || isLoggedFatal || installwords.In(e.Sample))
}

// hit is where a rule matched a record.
type hit struct {
	rule           *Rule
	at             int
	key, component string
}

// find matches the rule against a record that readable has prepared.
func (r *Rule) find(text string) (hit, bool) {
	return r.findBy(text, func(int) bool { return true })
}

// findBy tries only the patterns that may match.
func (r *Rule) findBy(text string, mayMatch func(pattern int) bool) (hit, bool) {
	for i, p := range r.match {
		if !mayMatch(i) {
			continue
		}
		m := p.regexp().FindStringSubmatchIndex(text)
		if m == nil {
			continue
		}
		if slices.ContainsFunc(r.unless, func(exception pattern) bool { return exception.regexp().MatchString(text) }) {
			break
		}
		group := func(name string) string { return string(p.regexp().ExpandString(nil, "${"+name+"}", text, m)) }
		return hit{rule: r, at: m[0], key: group("key"), component: cmp.Or(group("component"), r.Component)}, true
	}
	return hit{}, false
}

// Matches reports whether the rule matches a record, wherever that is from.
func (r *Rule) Matches(record string) bool {
	_, found := r.find(readable(record))
	return found
}

func (r *Rule) isIn(e *table.Evidence, stage table.Stage) bool {
	return (len(r.In) == 0 || slices.Contains(r.In, placeOf(e)) || slices.Contains(r.In, InInstallErrors) && isInstallError(e)) &&
		(len(r.Stages) == 0 || slices.Contains(r.Stages, stage))
}

func (r *Rule) isFrom(e *table.Evidence) bool {
	return len(r.from) == 0 || slices.ContainsFunc(r.from, func(name pattern) bool { return name.regexp().MatchString(printerOf(e)) })
}

var summaryTask = regexp.MustCompile(`\n\s+Task: +(.+)`)

// printerOf names what printed a record. An entry of openshift-ansible's closing summary names its task itself.
func printerOf(e *table.Evidence) string {
	if e.Component == "ansible" {
		if m := summaryTask.FindStringSubmatch(e.Sample); m != nil {
			return m[1]
		}
	}
	return e.Component
}
