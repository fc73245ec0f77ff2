package ginkgo

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
)

const delimiter = "------------------------------"

// watcher reads the blocks between delimiters. A block has a marker with the outcome, and a
// title after it. With -v on one process the title opens the block, and only a failure repeats it.
type watcher struct {
	file    *format.File
	session *testrun.Session
	suite   string
	// specs wait for the totals, which tell whether those that passed were named.
	specs  []*testrun.Attempt
	failed map[string]bool

	opening, title title
	current        *testrun.Attempt
	// complaint holds the lines of the current failure's message while they last.
	complaint   []string
	inComplaint bool
	inSummary   bool
}

var (
	marker = regexp.MustCompile(`^(?:•!?|[SP↺]|\[(\w+Suite|DeferCleanup \(Suite\))\]) ?` +
		`(?:\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED|SKIPPED|SKIPPING|PENDING|SLOW TEST[^\]]*|FLAKEY TEST - TOOK (\d+) ATTEMPTS TO PASS)\]|(Failure|Panic|PASSED)(?: in [^\[]*)?)?` +
		` ?(?:\[([\d.]+) seconds\])?$`)
	suiteLine = regexp.MustCompile(`^Running Suite: (.*?)(?: - (?:/|[A-Z]:\\).*)?$`)
	location  = regexp.MustCompile(`^\S+\.go:\d+$`)
	totals    = regexp.MustCompile(`^(?:SUCCESS|FAIL)! .*-- (\d+) Passed \|`)
	listed    = regexp.MustCompile(`^\[(?:FAIL|Fail|PANICKED!|Panic!|TIMEDOUT|INTERRUPTED|ABORTED)\] (.+)`)
	complaint = regexp.MustCompile(`^\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] (.+)`)
	// The node in which a spec failed stands within its title.
	nodeTag = regexp.MustCompile(`(?:^| )\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|DeferCleanup \(\w+\))\]|^TOP-LEVEL`)
)

func (w *watcher) Line(l *format.Line) {
	text := l.Text
	if len(text) == 0 {
		return
	}
	switch {
	case text[0] == 'R' && format.HasPrefix(text, "Running Suite: "):
		w.End()
		w.open().suite = string(suiteLine.FindSubmatch(firstLine(text))[1])
	case w.session == nil:
		// The end of a log has no banner.
		if format.HasAnyPrefix(text, "•", "↺") && marker.Match(text) || format.HasPrefix(text, "Summarizing ") && format.Contains(text, " Failure") {
			w.open().Line(l)
		} else if format.Indented(text) && format.HasAnyPrefix(format.Unindent(text), "[FAILED] ", "[PANICKED] ") {
			// An excerpt may hold a failure's message and nothing that names its spec.
			l.Fault = true
		}
	case text[0] == '-' && string(text) == delimiter:
		w.endBlock()
		w.opening = title{reading: true}
	case format.HasAnyPrefix(text, "•", "↺", "S [", "P [", "[") && w.markerLine(l):
	case format.HasPrefix(text, "Summarizing ") && format.Contains(text, " Failure"):
		w.endBlock()
		w.inSummary = true
	case format.HasAnyPrefix(text, "SUCCESS! ", "FAIL! "):
		w.totalsLine(text)
	case w.inSummary:
		w.summaryLine(l)
	case w.current == nil:
		w.opening.take(l)
	case w.current.Output == nil:
		w.title.take(l)
	case w.title.take(l):
		// The line before was the title, and none of the failure.
		*w.current.Output = testrun.Output{}
	default:
		w.bodyLine(l)
	}
}

func (w *watcher) Idle() bool { return w.session == nil }

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return line
}

func (w *watcher) open() *watcher {
	w.session, w.failed = testrun.NewSession(w.file), map[string]bool{}
	return w
}

func (w *watcher) markerLine(l *format.Line) bool {
	const longestMarker = 120
	if len(l.Text) > longestMarker {
		return false
	}
	m := marker.FindSubmatch(l.Text)
	if m == nil || m[2] == nil && m[4] == nil && m[5] == nil {
		return false
	}
	if w.current != nil {
		w.endBlock()
	}
	a := &testrun.Attempt{Line: l.Number, Seconds: format.Seconds(string(m[5]) + "s"), Segment: w.file.Segment()}
	switch string(m[2]) + string(m[4]) {
	case "FAILED", "PANICKED", "TIMEDOUT", "INTERRUPTED", "ABORTED", "Failure", "Panic":
		a.Failed = true
	case "SKIPPED", "SKIPPING", "PENDING":
		a.Skipped = true
	}
	if attempts, _ := strconv.ParseInt(string(m[3]), 10, 32); attempts > 1 {
		a.Reruns, a.PassedOnRerun = attempts-1, true
	}
	if m[1] != nil {
		a.Name, a.Kind = "["+string(m[1])+"]", table.CaseWrapper
	}
	if a.Failed || a.PassedOnRerun {
		a.Output = new(testrun.Output)
	}
	w.current, w.title, l.Known = a, title{reading: true}, !a.Failed
	return true
}

// bodyLine keeps a failure's output. Its timeline mentions the failure too, as "[FAILED] in [It] - place".
func (w *watcher) bodyLine(l *format.Line) {
	const longestComplaint = 20
	text := format.Unindent(l.Text)
	w.current.Output.Add(text, l.Number)
	switch {
	case w.inComplaint:
		if w.inComplaint = !format.HasPrefix(text, "In [") && len(w.complaint) < longestComplaint; w.inComplaint {
			w.complaint = append(w.complaint, string(text))
		}
	case len(w.complaint) == 1 && w.complaint[0] == "Test Panicked":
		w.complaint[0] = string(text)
	case w.complaint == nil && format.HasPrefix(text, "["):
		if m := complaint.FindSubmatch(text); m != nil && !format.HasPrefix(m[1], "in [") {
			w.complaint, w.inComplaint = []string{string(m[1])}, true
		}
	}
}

func (w *watcher) endBlock() {
	const mostWaiting = 10_000
	if a := w.current; a != nil {
		a.Name = cmp.Or(a.Name, specName(cmp.Or(w.title.String(), w.opening.String())))
		if a.Message = strings.Join(w.complaint, "\n"); a.Name != "" {
			w.specs = append(w.specs, a)
			if a.Failed {
				w.failed[looseName(a.Name)] = true
			}
		}
	}
	w.current, w.complaint, w.inComplaint, w.opening = nil, nil, false, title{}
	if len(w.specs) >= mostWaiting {
		w.report()
	}
}

func specName(title string) string {
	if title == "" {
		return ""
	}
	return "[It] " + strings.TrimSpace(nodeTag.ReplaceAllString(title, ""))
}

// summaryLine adds a failure whose block is not in the log.
func (w *watcher) summaryLine(l *format.Line) {
	m := listed.FindSubmatch(format.Unindent(l.Text))
	if m == nil {
		return
	}
	a := &testrun.Attempt{Name: specName(string(m[1])), Line: l.Number, Failed: true, Segment: w.file.Segment()}
	if node, _ := format.Word(m[1]); format.HasPrefix(node, "[") && format.HasSuffix(node, "Suite]") {
		a.Name, a.Kind = string(node), table.CaseWrapper
	}
	if !w.failed[looseName(a.Name)] {
		w.specs = append(w.specs, a)
	}
}

// looseName drops what a summary may word in another way than the block did: labels, tags and spaces.
func looseName(name string) string { return tagsAndSpaces.ReplaceAllString(name, "") }

var tagsAndSpaces = regexp.MustCompile(`\[[^\]]*\]| `)

func (w *watcher) totalsLine(text []byte) {
	m := totals.FindSubmatch(text)
	if m == nil {
		return
	}
	w.endBlock()
	unnamed, _ := strconv.Atoi(string(m[1]))
	for _, a := range w.specs {
		if !a.Failed && !a.Skipped {
			unnamed--
		}
	}
	w.session.FailuresOnly = unnamed > 0
	if format.HasPrefix(text, "SUCCESS") {
		w.session.Close()
	}
	w.End()
}

func (w *watcher) report() {
	for _, a := range w.specs {
		a.Suite, a.Class, a.Session = w.suite, w.suite, w.session
		testrun.Add(w.file, testrun.Printed(name, w.file), a)
	}
	w.specs = nil
}

func (w *watcher) End() {
	w.endBlock()
	w.report()
	*w = watcher{file: w.file}
}

// title gathers a spec's text: one line and its place, or such a pair for each container, each further indented.
type title struct {
	reading bool
	parts   []string
	// candidate is a line that is part of the title if a place follows it.
	candidate string
	indent    int
}

// take reports whether the line is surely part of the title.
func (t *title) take(l *format.Line) bool {
	if !t.reading {
		return false
	}
	text := format.Unindent(l.Text)
	indent := len(l.Text) - len(text)
	switch {
	case t.candidate != "" && indent == t.indent && location.Match(text):
		t.parts, t.candidate = append(t.parts, t.candidate), ""
		t.indent += 2
		return true
	case t.candidate == "" && indent == t.indent && !complaint.Match(text):
		t.candidate = string(text)
	default:
		t.reading = false
	}
	return false
}

func (t *title) String() string { return strings.Join(t.parts, " ") }
