package extract_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/formattest"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/diagnose"
)

// facts is what must survive a change that moves lines and times.
func facts(r formattest.Result) []string {
	all := []string{fmt.Sprint(r.Run.Result, " ", r.Run.FailedStage, " ", r.Run.InstallerVersion)}
	for _, s := range r.Spans {
		all = append(all, fmt.Sprint(s.Kind, " ", s.Name, " ", s.Outcome))
	}
	for _, e := range r.KubeEvents {
		all = append(all, fmt.Sprint(e.Type, " ", e.Reason, " ", e.Name, " ", e.Message))
	}
	for _, o := range r.Operators {
		all = append(all, o.Operator+" "+o.Condition+" "+o.Status)
	}
	for _, c := range r.Crashes {
		all = append(all, c.Frame+" "+c.Signature)
	}
	errors := 0
	for _, e := range r.Events {
		if e.Level == table.Error {
			errors++
		}
	}
	return append(all, fmt.Sprint(errors, " errors"))
}

func eachLine(prefix string) func(string) string {
	return func(text string) string {
		return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
	}
}

func TestALogGivesTheSameFactsHoweverItWasPasted(t *testing.T) {
	forms := map[string]func(string) string{
		"GitHub Actions": eachLine("2026-12-07T10:00:00.1234567Z "),
		"Jenkins":        eachLine("[2026-12-07T10:00:00.123Z] "),
		"Zuul":           eachLine("2026-12-07 10:00:00.123456 | "),
		"a title":        func(text string) string { return "From Tuesday \xff\xfe\n\n" + text },
		"a huge line":    func(text string) string { return strings.Repeat("x", 3<<20) + "\n" + text },
		"no last line":   func(text string) string { return strings.TrimSuffix(text, "\n") },
		"a web page":     func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") },
		"old Mac":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"no newlines":    func(text string) string { return strings.ReplaceAll(text, "\n", " ") },
		"no CRLFs":       func(text string) string { return strings.ReplaceAll(text, "\n", "\r ") },
	}
	for _, name := range []string{
		"installer/cluster-api-success", "installer/terminal-failed-then-resumed", "installer/pipe-operator-dump", "terraform/framed-error",
		"terraform/old-form-in-installer", "ansible/ignored-rescued-retried", "crash/printed-twice", "kube/olm-install", "cioperator/before-2021",
	} {
		pkg, file, _ := strings.Cut(name, "/")
		content, err := os.ReadFile("internal/" + pkg + "/testdata/" + file + ".txtar")
		check(t, err)
		clean := string(txtar.Parse(content).Files[0].Data)
		want := facts(loose(t, "a.log", clean))
		for form, change := range forms {
			if diff := cmp.Diff(want, facts(loose(t, "a.log", change(clean)))); diff != "" {
				t.Errorf("%s with %s (-clean +pasted):\n%s", name, form, diff)
			}
		}
	}
}

func TestTheJournalsNoticeGivesTheYear(t *testing.T) {
	r := loose(t, "journal", "-- Logs begin at Mon 2017-06-19 21:33:17 UTC. --\nJun 19 21:33:18 host kernel: up\n")
	if got := r.Events[1].TS.Year(); got != 2017 {
		t.Errorf("got %d", got)
	}
}

// A rule sees only evidence, and a line without a level is evidence only by its words.
func TestWhatTheRulesLookForBecomesEvidence(t *testing.T) {
	rules, err := diagnose.Load()
	check(t, err)
	for _, rule := range rules.All() {
		for _, example := range rule.Examples.Match {
			if rule.Strength == diagnose.Definite && !format.Trouble.In(example) {
				t.Errorf("%s: %q would never become evidence", rule.ID, example)
			}
		}
	}
}
