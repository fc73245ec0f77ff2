// Package tap reads the Test Anything Protocol, as Perl, bats, tape and node print it, in a file of its own or within a log.
package tap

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

const (
	name    = "tap"
	deepest = 32
)

// Format gives a test for each test point.
var Format = format.Format{
	Name:    name,
	Version: 1,
	Wants:   format.WantsReports("*.tap"),
	Watch:   testrun.Watch(func(f *format.File) format.Watcher { return &watcher{file: f} }),
	Cues:    format.Cues{Starts: []string{"ok", "not ok", "TAP version ", "1.."}},
}

type watcher struct {
	file   *format.File
	stream *stream
}

// stream is the output of one test program.
type stream struct {
	session   *testrun.Session
	versioned bool
	planned   int
	// levels has one entry for each depth of subtests.
	levels [deepest + 1]level
	// comment is the latest, with which tape heads each group of assertions.
	comment string
	// seen counts each name, since a description need not be unique and a second one is no second attempt.
	seen map[string]int
	// last is the latest point, while its diagnostics may follow.
	last *testrun.Attempt
	// inYAML, inError and afterYAML say how far they have got.
	inYAML, inError, afterYAML bool
}

type level struct {
	points    int
	anyFailed bool
	subtest   string
}

var (
	point     = regexp.MustCompile(`^(not )?ok(?: (\d+))?(?: (- ?)?(.*))?$`)
	directive = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|time=([\d.]+m?s))`)
	plan      = regexp.MustCompile(`^1\.\.(\d+)(?:\s*#.*)?$`)
	// A name must not hold the time that bats and others put after it.
	timeTaken = regexp.MustCompile(`(?: in | \[duration )([\d.]+m?s)\]?$`)
)

func (w *watcher) Line(l *format.Line) {
	text := format.Unindent(l.Text)
	if len(text) < 2 {
		return
	}
	depth := min((len(l.Text)-len(text))/4, deepest)
	if s := w.stream; s != nil && s.last != nil && s.diagnostic(l, text) {
		return
	}
	switch text[0] {
	case 'o', 'n':
		if format.HasAnyPrefix(text, "ok ", "not ok") && !format.HasPrefix(text, "ok  ") || string(text) == "ok" {
			w.pointLine(l, text, depth)
		}
	case 'T':
		if depth == 0 && format.HasPrefix(text, "TAP version ") {
			w.open().versioned = true
		}
	case '1':
		if depth == 0 && format.HasPrefix(text, "1..") {
			w.planLine(text)
		}
	case '#':
		if w.stream != nil {
			w.commentLine(text, depth)
		}
	case 'B':
		if w.stream != nil && format.HasPrefix(text, "Bail out!") {
			w.add(&testrun.Attempt{Name: "Bail out!", Kind: table.CaseWrapper, Line: l.Number, Failed: true, Message: string(text)})
			w.End()
		}
	}
}

func (w *watcher) Idle() bool { return w.stream == nil }

func (w *watcher) open() *stream {
	w.End()
	w.stream = &stream{seen: map[string]int{}}
	return w.stream
}

// planLine reads "1..N", which comes before all points or after them.
func (w *watcher) planLine(text []byte) {
	m := plan.FindSubmatch(text)
	if m == nil {
		return
	}
	count, _ := strconv.Atoi(string(m[1]))
	switch s := w.stream; {
	case s == nil || s.planned > 0:
		w.open().planned = count
	case s.levels[0].points == 0:
		s.planned = count
	default:
		if s.levels[0].points == count {
			s.session.Close()
		}
		w.End()
	}
}

func (w *watcher) commentLine(text []byte, depth int) {
	comment := strings.TrimSpace(string(text[1:]))
	if subtest, found := strings.CutPrefix(comment, "Subtest: "); found {
		w.stream.levels[depth].subtest = subtest
	} else {
		w.stream.comment = comment
	}
}

func (w *watcher) pointLine(l *format.Line, text []byte, depth int) {
	m := point.FindSubmatch(text)
	if m == nil {
		return
	}
	// Plenty of lines start with "ok". A point has the next number, or is in a stream that was announced.
	s := w.stream
	number, _ := strconv.Atoi(string(m[2]))
	switch {
	case number == 1 && depth == 0 && (s == nil || s.levels[0].points > 0):
		s = w.open()
	case s == nil:
		return
	case number == 0 && (!s.versioned && s.planned == 0 || s.planned > 0 && s.levels[0].points >= s.planned):
		return
	case number != 0 && number != s.levels[depth].points+1 && s.planned == 0:
		return
	}
	here := &s.levels[depth]
	here.points++
	a := describe(string(m[4]))
	a.Line, a.Failed = l.Number, m[1] != nil && !a.Skipped
	a.Class = s.groupAt(depth, m[3] == nil)
	a.Name = s.unique(a.Class, cmp.Or(a.Name, "test "+strconv.Itoa(here.points)))
	if depth < deepest {
		if below := s.levels[depth+1]; below.points > 0 {
			a.Kind, a.Echo = table.CaseWrapper, below.anyFailed
		}
		s.levels[depth+1] = level{}
	}
	here.anyFailed, here.subtest, l.Known = here.anyFailed || a.Failed, "", !a.Failed
	if w.add(a); depth == 0 && here.points == s.planned {
		s.session.Close()
	}
}

// describe splits what follows a point's number into its name and directive.
func describe(text string) *testrun.Attempt {
	a := new(testrun.Attempt)
	if m := directive.FindStringSubmatchIndex(text); m != nil {
		if a.Skipped = m[4] < 0; !a.Skipped {
			a.Seconds = format.Seconds(text[m[4]:m[5]])
		}
		text = text[:m[0]]
	}
	if m := timeTaken.FindStringSubmatchIndex(text); m != nil {
		a.Seconds, text = format.Seconds(text[m[2]:m[3]]), text[:m[0]]
	}
	a.Name = strings.TrimSpace(strings.ReplaceAll(text, `\#`, "#"))
	return a
}

// groupAt names the subtests around a point. tape has none, and no dash before its descriptions.
func (s *stream) groupAt(depth int, undashed bool) string {
	var names []string
	for _, outer := range s.levels[:depth] {
		if outer.subtest != "" {
			names = append(names, outer.subtest)
		}
	}
	if depth == 0 && undashed && s.versioned && s.planned == 0 {
		return s.comment
	}
	return strings.Join(names, " > ")
}

func (s *stream) unique(group, name string) string {
	const mostNames = 400_000
	key := group + "\n" + name
	if s.seen[key] > 0 || len(s.seen) < mostNames {
		s.seen[key]++
	}
	if count := s.seen[key]; count > 1 {
		return name + " (" + strconv.Itoa(count) + ")"
	}
	return name
}

// add holds a point back until its diagnostics have been read.
func (w *watcher) add(a *testrun.Attempt) {
	s := w.stream
	w.flush()
	if s.session == nil {
		s.session = testrun.NewSession(w.file)
	}
	a.Session, a.Segment, s.last = s.session, w.file.Segment(), a
	if a.Failed {
		a.Output = new(testrun.Output)
	}
}

// diagnostic takes the YAML block after a point, or the comments after a failure.
func (s *stream) diagnostic(l *format.Line, text []byte) bool {
	a := s.last
	switch {
	case s.inYAML && format.Indented(l.Text) && string(text) != "...":
		s.yamlLine(text)
	case s.inYAML:
		// Comments after the block belong to what follows.
		s.inYAML, s.afterYAML = false, true
		return false
	case string(text) == "---" && format.Indented(l.Text) && !s.afterYAML:
		s.inYAML = true
		return true
	case a.Failed && !s.afterYAML && text[0] == '#' && !format.HasPrefix(text, "# Subtest"):
		text = bytes.TrimSpace(text[1:])
		if !format.HasAnyPrefix(text, "Failed test", "at ", "(in test file", "(from function", "in test file", "Looks like") {
			a.Message = cmp.Or(a.Message, string(text))
		}
	default:
		return false
	}
	if l.Known = !a.Failed; a.Failed {
		a.Output.Add(text, l.Number)
	}
	return true
}

func (s *stream) yamlLine(text []byte) {
	a := s.last
	if s.inError {
		a.Message, s.inError = string(text), false
		return
	}
	key, value, _ := bytes.Cut(text, []byte(": "))
	switch string(key) {
	case "duration_ms":
		a.Seconds = format.Seconds(string(value) + "ms")
	case "error", "message", "stack":
		if s.inError = a.Message == "" && format.HasAnyPrefix(value, "|", ">"); !s.inError {
			a.Message = cmp.Or(a.Message, strings.Trim(string(value), `'"`))
		}
	}
}

func (w *watcher) flush() {
	if s := w.stream; s != nil && s.last != nil {
		testrun.Add(w.file, testrun.Printed(name, w.file), s.last)
		s.last, s.inYAML, s.inError, s.afterYAML = nil, false, false, false
	}
}

func (w *watcher) End() {
	w.flush()
	w.stream = nil
}
