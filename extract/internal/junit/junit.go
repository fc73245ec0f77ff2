// Package junit reads JUnit XML in its many dialects, Jenkins's record of it, and what OpenShift's harness reports through it.
package junit

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/textfile"
)

// Format reads JUnit files, and watches logs for the list of tests that passed on a retry.
var Format = format.Format{
	Name:    "junit",
	Version: 3,
	Wants:   func(p format.Path) format.Want { return format.WantIf(p.Ext == ".xml", table.KindJUnit) },
	Claims:  claims,
	Read:    read,
	Watch:   func(f *format.File) format.Watcher { return &retryList{file: f} },
	Cues:    format.Cues{Starts: []string{"Flaky tests:"}},
	Finish:  finish,
}

// source is all JUnit files of a run, since a retry often goes into a file of its own.
var source = testrun.Source{Format: "junit", Rank: testrun.JUnit}

func add(f *format.File, from testrun.Source, a *testrun.Attempt) {
	a.Kind = kindOf(f, a)
	c := testrun.Add(f, from, a)
	switch {
	case c == nil:
	case c.Kind == table.CaseWrapper:
		readWrapper(f, a, c)
	case c.Kind == table.CaseTest && strings.HasPrefix(a.Body, "flake: "):
		// openshift-tests reports a test that asks to count as a flake in this way, with no retry.
		c.Kind = table.CaseMonitor
	}
}

func finish(run *format.Run) {
	cases := slices.DeleteFunc(testrun.Cases(run), func(c *testrun.Case) bool { return !c.From(source) })
	markUnretried(run, cases)
	addConditions(cases)
	judgeInstall(cases)
}

// claims allows for a title or a prompt above the XML.
func claims(f *format.File) bool {
	const longestTitle = 300
	start := bytes.IndexByte(f.Head, '<')
	if start < 0 || len(bytes.TrimSpace(f.Head[:start])) > longestTitle || f.Kind == table.KindStepLog || f.Kind == table.KindBuildLog {
		return false
	}
	xml := f.Head[start:]
	return format.HasPrefix(xml, "<testsuite") || format.HasAnyPrefix(xml, "<?xml", "<!--") && (format.Contains(xml, "<testsuite") || len(bytes.TrimSpace(f.Head[:start])) == 0)
}

type reader struct {
	scanner
	file    *format.File
	suites  []string
	depth   int
	current *testrun.Attempt
	// anySuite tells an empty report from XML of another kind.
	anySuite bool
}

// A dialect takes the elements of one kind of report. In both calls, the reader's depth is that of the element.
type dialect interface {
	start(element)
	end(element)
}

func read(f *format.File, r io.Reader) error {
	f.Kind = table.KindJUnit
	x := &reader{scanner: scanner{r: bufio.NewReaderSize(r, 32<<10), line: 1, longest: f.Run.Limits.LineBytes}, file: f}
	report, inResult := dialect(x), false
	for {
		e, err := x.next()
		switch {
		case errors.Is(err, io.EOF) && x.depth > 0:
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF) && !x.anySuite:
			f.Format, f.Status, f.Problem = "xml", table.Unrecognized, "it is XML, but has no JUnit test suite"
			return nil
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if !e.closing {
			if x.depth++; x.depth > f.Run.Limits.DocumentDepth {
				return format.TooDeep(f.Run.Limits)
			}
			if x.depth == 1 {
				inResult = string(e.name) == "result"
			} else if inResult && x.depth == jenkinsSuites && string(e.name) == "suites" {
				x.anySuite, report = true, &jenkinsReport{reader: x}
			}
			report.start(e)
		}
		if e.closing || e.empty {
			report.end(e)
			x.depth--
		}
	}
}

func (x *reader) start(e element) {
	switch a := x.current; string(e.name) {
	case "testsuites":
		x.anySuite = true
	case "testsuite":
		x.anySuite, x.suites = true, append(x.suites, x.attribute(e.attributes, "name"))
		x.sawStamp(x.attribute(e.attributes, "timestamp"))
	case "testcase":
		x.startCase(e)
	case "skipped":
		if a != nil {
			a.Skipped = true
		}
	case "failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		if a != nil {
			x.startFailure(e)
		}
	case "system-out", "system-err":
		x.keepText = x.keepText || a != nil && x.lacksReason()
	}
}

// sawStamp takes a suite's time only as the last resort, as it has no zone.
func (x *reader) sawStamp(stamp string) {
	if x.file.Run.Run.StartedAt.IsZero() {
		x.file.Run.Saw(clock.Parse(stamp))
	}
}

// lacksReason is for the runners that leave a failure empty and put its reason in the test's output.
func (x *reader) lacksReason() bool {
	a := x.current
	return a.Failed && a.Body == "" && !testrun.IsInformative(a.Message)
}

func (x *reader) startCase(e element) {
	a := &testrun.Attempt{Line: x.tagLine}
	if len(x.suites) > 0 {
		a.Suite = x.suites[len(x.suites)-1]
	}
	eachAttribute(e.attributes, func(name, value []byte) {
		switch string(name) {
		case "name":
			a.Name = x.value(value)
		case "classname":
			a.Class = x.value(value)
		case "time":
			a.Seconds = secondsOf(string(value))
		case "lifecycle":
			a.Informing = string(value) == "informing"
		case "status":
			a.Skipped = format.HasAnyPrefix(value, "notrun", "disabled", "skipped", "pending")
		}
	})
	x.anySuite, x.current = true, a
}

func (x *reader) startFailure(e element) {
	a := x.current
	first := !a.Failed && a.Reruns == 0
	if format.HasAnyPrefix(e.name, "flaky", "rerun") {
		a.Reruns++
		a.PassedOnRerun = a.PassedOnRerun || format.HasPrefix(e.name, "flaky")
	} else {
		a.Failed = true
	}
	if first {
		a.Message, x.keepText = x.attribute(e.attributes, "message"), true
	}
}

func (x *reader) end(e element) {
	switch a := x.current; string(e.name) {
	case "testsuite":
		x.suites = x.suites[:max(0, len(x.suites)-1)]
	case "testcase":
		if a != nil {
			add(x.file, source, a)
		}
		x.current, x.keepText, x.text = nil, false, x.text[:0]
	case "failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError", "system-out", "system-err":
		if a != nil && x.keepText {
			a.Body = cmp.Or(a.Body, strings.TrimSpace(textfile.Plain(x.decoded(x.text))))
		}
		x.keepText, x.text = false, x.text[:0]
	}
}

// secondsOf allows for the commas that a locale puts in: 1,234.5 and 0,25.
func secondsOf(text string) *float64 {
	if strings.Contains(text, ",") {
		if strings.Contains(text, ".") {
			text = strings.ReplaceAll(text, ",", "")
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	const year = 365 * 86400
	if seconds, err := strconv.ParseFloat(strings.TrimSuffix(text, "s"), 64); err == nil && seconds >= 0 && seconds < year {
		return &seconds
	}
	return nil
}
