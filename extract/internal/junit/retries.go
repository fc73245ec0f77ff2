package junit

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
)

const openshiftSuite = "openshift-tests"

// retried holds the names under "Flaky tests:", and is nil where no log has that list.
type retried struct{ names map[string]bool }

// retryList reads the names that openshift-tests prints under "Flaky tests:", with a blank line on each side.
type retryList struct {
	file  *format.File
	open  bool
	names int
}

func (w *retryList) Line(l *format.Line) {
	const mostListed = 1000
	switch {
	case string(l.Text) == "Flaky tests:":
		w.open, w.names = true, 0
	case !w.open:
	case len(l.Text) == 0:
		w.open = w.names == 0
	case l.Opened || len(format.State[retried](w.file.Run).names) == mostListed || format.HasSuffix(l.Text, " tests:"):
		w.open = false
	default:
		w.add(string(bytes.TrimPrefix(bytes.TrimSpace(l.Text), []byte("* "))), l.Number)
		w.names++
		l.Known = true
	}
}

func (w *retryList) Idle() bool { return !w.open }

func (w *retryList) add(name string, line int64) {
	all := format.State[retried](w.file.Run)
	if all.names[name] {
		return
	}
	if all.names == nil {
		all.names = map[string]bool{}
	}
	all.names[name] = true
	testrun.Add(w.file, testrun.Printed(openshiftSuite, w.file), &testrun.Attempt{Suite: openshiftSuite, Name: name, Line: line, Reruns: 1, PassedOnRerun: true})
}

func (*retryList) End() {}

// markUnretried makes the log's list the judge of what was really run again.
func markUnretried(run *format.Run, cases []*testrun.Case) {
	listed := format.State[retried](run).names
	if listed == nil {
		return
	}
	for _, c := range cases {
		if c.Kind == table.CaseTest && c.Suite == openshiftSuite && c.Outcome() == table.Flaked && !listed[c.Name] {
			c.Kind = table.CaseMonitor
		}
	}
}
