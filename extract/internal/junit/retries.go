package junit

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

type listedTest struct {
	name string
	file *format.File
	line int64
}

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
	case l.Opened || len(format.State[results](w.file.Run).retried) == mostListed || format.Ends(l.Text, " tests:"):
		w.open = false
	default:
		all := format.State[results](w.file.Run)
		name := bytes.TrimPrefix(bytes.TrimSpace(l.Text), []byte("* "))
		all.retried = append(all.retried, listedTest{string(name), w.file, l.Number})
		w.names++
		l.Known = true
	}
}

func (*retryList) End() {}

// applyRetries makes the log's list the judge of what was really run again.
func (r *results) applyRetries() {
	if r.retried == nil {
		return
	}
	listed := map[string]bool{}
	for _, t := range r.retried {
		listed[t.name] = false
	}
	for _, c := range r.cases {
		_, isListed := listed[c.Name]
		switch {
		case isListed && c.passed:
			c.failed, c.Attempts = true, max(c.Attempts, 2)
		case !isListed && c.Kind == table.CaseTest && c.status() == table.Flaked && c.Suite == openshiftSuite:
			c.Kind = table.CaseMonitor
		}
		if isListed {
			listed[c.Name] = true
		}
	}
	for _, t := range r.retried {
		if !listed[t.name] {
			listed[t.name] = true
			r.cases = append(r.cases, &testCase{passed: true, failed: true, file: t.file, Test: table.Test{
				Suite: openshiftSuite, Name: t.name, Kind: table.CaseTest, TestID: testID(t.name), Component: ownerOf(t.name),
				Blocking: true, Attempts: 2, Artifact: t.file.Path, Line: t.line,
			}})
		}
	}
}

const openshiftSuite = "openshift-tests"
