// Package pytest reads pytest's console: its progress with -v or xdist, its failures, and its short summary.
package pytest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
)

const name = "pytest"

// Format gives a test for each that the console names, with the suite, class and name that --junitxml gives it.
var Format = format.Format{
	Name:    name,
	Version: 1,
	Watch:   testrun.Watch(func(f *format.File) format.Watcher { return &watcher{file: f} }),
	Cues:    format.Cues{Starts: []string{"=", "FAILED ", "ERROR "}},
}

type part int

const (
	progress part = iota
	failures
	summary
	otherPart
)

type watcher struct {
	file    *format.File
	session *session
	part    part
	// waiting is a test whose outcome will follow what it prints, as it does with -s.
	waiting string
	// nested counts the sessions that a failed test ran, and whose output it captured.
	nested int
}

const (
	outcomes = `(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN|xfail)`
	// id is a test's file and name, up to its parameters, which may hold anything.
	id = `[^\s:\[]+\.\w+::[^\s\[]+`
)

var (
	// The closing line has no rules around it with -q.
	totals     = regexp.MustCompile(`^(?:=+ )?(?:\d+ [a-z ]+(?:, \d+ [a-z ]+)*|no tests ran) in \d[\d.]*(?:s| seconds)\b`)
	passCount  = regexp.MustCompile(`(\d+) passed`)
	idFirst    = regexp.MustCompile(`^(` + id + `(?:\[.*\])?)(?: <- \S+)? ` + outcomes + `(?: \(.*| *\[ *\d[\d%/ ]*\]| +\d\S*s)?$`)
	idAlone    = regexp.MustCompile(`^(` + id + `(?:\[.*?\])?)(?: |$)`)
	idLast     = regexp.MustCompile(`^(?:\[gw\d+\] (?:\[ *\d[\d%/ ]*\] )?)?` + outcomes + ` (` + id + `(?:\[.*?\])?)(?: - (.*))?$`)
	onlyResult = regexp.MustCompile(`^` + outcomes + `(?: \(.*| *\[ *\d[\d%/ ]*\])?$`)
)

func (w *watcher) Line(l *format.Line) {
	text := l.Text
	if len(text) == 0 {
		return
	}
	// A header took this word for a level.
	if l.Level == table.Error && l.Format == format.Levelled && (w.session != nil || format.Contains(text, ".py::")) {
		text = append([]byte("ERROR "), text...)
	}
	switch {
	case text[0] == '=' && format.HasSuffix(text, "=") && w.bannerLine(l):
	case w.session == nil:
		// With -q and no tracebacks, or in the end of a log, the summary comes unannounced.
		if (format.HasPrefix(text, "FAILED ") || format.HasPrefix(text, "ERROR ")) && format.Contains(text, ".py::") && idLast.Match(text) {
			w.open(summary)
			w.summaryLine(l, text)
		}
	case w.nested > 0:
	case format.IsDigit(text[0]) && totals.Match(text):
		w.close(l)
	case w.part == progress:
		w.progressLine(l, text)
	case w.part == failures:
		w.failureLine(l)
	case w.part == summary:
		w.summaryLine(l, text)
	}
}

func (w *watcher) Idle() bool { return w.session == nil }

func (w *watcher) open(p part) {
	if w.session == nil {
		w.session = newSession(w.file)
	}
	w.part = p
}

// titleBetween reads "=== title ===", in a line that starts with the rule.
func titleBetween(rule rune, text []byte) (title string, found bool) {
	inner := bytes.Trim(text, string(rule))
	if len(inner) < len(" x ") || inner[0] != ' ' || inner[len(inner)-1] != ' ' || text[len(text)-1] == ' ' {
		return "", false
	}
	return string(inner[1 : len(inner)-1]), true
}

func (w *watcher) bannerLine(l *format.Line) bool {
	title, found := titleBetween('=', l.Text)
	if !found {
		return false
	}
	switch {
	case title == "test session starts" && w.session != nil && w.part == failures:
		w.nested++
	case title == "test session starts":
		w.abandon()
		w.open(progress)
		w.session.announced = true
	case w.nested > 0:
		if totals.Match(l.Text) {
			w.nested--
		}
	case title == "FAILURES" || title == "ERRORS":
		w.open(failures)
	case title == "short test summary info" || title == "rerun test summary info":
		w.open(summary)
	case w.session == nil:
	case totals.Match(l.Text):
		w.close(l)
	case w.part != progress || title == "warnings summary" || title == "PASSES" || strings.HasPrefix(title, "slowest "):
		w.part = otherPart
	}
	return true
}

func (w *watcher) progressLine(l *format.Line, text []byte) {
	if !bytes.Contains(text, []byte("::")) {
		if w.waiting != "" && format.HasAnyPrefix(text, "PASSED", "FAILED", "ERROR", "SKIPPED", "XFAIL", "XPASS", "RERUN") {
			if m := onlyResult.FindSubmatch(bytes.TrimSpace(text)); m != nil {
				w.progressed(l, w.waiting, m[1])
			}
		}
		return
	}
	if test, passed := plainPass(text); passed {
		w.progressed(l, string(test), []byte("PASSED"))
	} else if isPlainID(text) && !format.Contains(text, "] ") {
		w.waiting, l.Known = string(text), true
	} else if m := idLast.FindSubmatch(text); m != nil {
		w.progressed(l, string(m[2]), m[1])
	} else if m := idFirst.FindSubmatch(text); m != nil {
		w.progressed(l, string(m[1]), m[2])
	} else if m := idAlone.FindSubmatch(text); m != nil {
		w.waiting, l.Known = string(m[1]), true
	}
}

// plainPass reads nearly every line of a verbose log with no regular expression:
// "a.py::test_b PASSED [ 50%]", or from xdist "[gw1] [ 50%] PASSED a.py::test_b".
// Without it an ingest of verbose logs takes a fifth more CPU time.
func plainPass(text []byte) (test []byte, passed bool) {
	if format.HasPrefix(text, "[gw") {
		worker, test, found := bytes.Cut(text, []byte("] PASSED "))
		return test, found && len(worker) <= len("[gw999] [100%") && isPlainID(test)
	}
	if at := len(text) - len("[100%]"); at > 0 && text[at] == '[' && format.HasSuffix(text, "%]") {
		text = bytes.TrimRight(text[:at], " ")
	}
	test, passed = bytes.CutSuffix(text, []byte(" PASSED"))
	return test, passed && isPlainID(test)
}

// isPlainID recognises "a.py::test_b" and "a.py::test_b[any text]".
func isPlainID(text []byte) bool {
	id, parameters, hasParameters := bytes.Cut(text, []byte("["))
	file, test, found := bytes.Cut(id, []byte(".py::"))
	return found && len(file) > 0 && len(test) > 0 && bytes.IndexByte(file, ':') < 0 && bytes.IndexByte(id, ' ') < 0 && bytes.IndexByte(id, '\t') < 0 &&
		(!hasParameters || format.HasSuffix(parameters, "]"))
}

func (w *watcher) progressed(l *format.Line, test string, outcome []byte) {
	w.waiting = ""
	if t := w.session.test(test, l.Number); t != nil {
		t.ended(string(outcome))
		// The name of a test that passed may well have "error" in it.
		l.Known = !t.Failed
	}
}

func (w *watcher) failureLine(l *format.Line) {
	if l.Text[0] == '_' {
		// A row of "_ _ _" stands between the frames of one failure.
		if title, found := titleBetween('_', l.Text); found && strings.Trim(title, "_ ") != "" {
			w.session.startFailure(title, l.Number)
			return
		}
	}
	if all := w.session.failures; len(all) > 0 {
		all[len(all)-1].add(l)
	}
}

func (w *watcher) summaryLine(l *format.Line, text []byte) {
	if !format.HasAnyPrefix(text, "FAILED ", "ERROR ", "PASSED ", "RERUN ", "XFAIL ", "XPASS ") {
		return
	}
	if m := idLast.FindSubmatch(text); m != nil {
		if t := w.session.test(string(m[2]), l.Number); t != nil {
			t.summarized(string(m[1]), string(m[3]), l.Number)
			l.Known = !t.Failed
		}
	}
}

func (w *watcher) close(l *format.Line) {
	passes := 0
	if m := passCount.FindSubmatch(l.Text); m != nil {
		passes, _ = strconv.Atoi(string(m[1]))
	}
	if passes > 0 || len(w.session.tests)+len(w.session.failures) > 0 {
		w.session.Close()
	}
	w.session.report(passes, true)
	w.session, w.waiting = nil, ""
}

func (w *watcher) End() {
	if w.session != nil && w.session.announced {
		testrun.CutOff(w.file)
	}
	w.abandon()
}

// abandon ends a session that has no closing line.
func (w *watcher) abandon() {
	if w.session != nil {
		w.session.report(0, false)
	}
	w.session, w.waiting, w.nested = nil, "", 0
}
