package pytest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
)

const (
	mostTests = 400_000
	// Past this many failures, only the summary says why.
	mostTracebacks = 1000
)

// session gathers the three mentions of a test, which make one attempt.
type session struct {
	*testrun.Session
	file     *format.File
	tests    []*test
	byID     map[string]*test
	failures []*failure
	// announced says that the log has its start.
	announced bool
}

func newSession(f *format.File) *session {
	return &session{Session: testrun.NewSession(f), file: f, byID: map[string]*test{}}
}

type test struct {
	testrun.Attempt
	// title is the heading of its traceback.
	title                 string
	passed                bool
	listedReruns, summary int64
}

// test returns the test of an id such as tests/test_cart.py::TestCart::test_total[2].
func (s *session) test(id string, line int64) *test {
	if t := s.byID[id]; t != nil || len(s.tests) == mostTests {
		return t
	}
	path, parameters := id, ""
	if open := strings.IndexByte(id, '['); open >= 0 {
		path, parameters = id[:open], id[open:]
	}
	parts := strings.Split(strings.ReplaceAll(path, "::()", ""), "::")
	last := len(parts) - 1
	t := &test{title: strings.Join(parts[1:], ".") + parameters}
	parts[0] = moduleOf(parts[0])
	t.Attempt = testrun.Attempt{Suite: name, Class: strings.Join(parts[:last], "."), Name: parts[last] + parameters, Line: line, Segment: s.file.Segment()}
	s.byID[id], s.tests = t, append(s.tests, t)
	return t
}

var slashes = strings.NewReplacer("/", ".", `\`, ".")

func moduleOf(path string) string {
	return strings.TrimLeft(slashes.Replace(strings.TrimSuffix(path, ".py")), ".")
}

func (t *test) ended(outcome string) {
	switch outcome {
	case "PASSED", "XPASS":
		t.passed = true
	case "FAILED", "ERROR":
		t.Failed = true
	case "RERUN":
		t.Reruns++
	default:
		t.Skipped = true
	}
}

func (t *test) summarized(outcome, message string, line int64) {
	if outcome == "RERUN" {
		t.listedReruns++
		return
	}
	if t.ended(outcome); t.Failed && t.summary == 0 {
		t.Message, t.summary = message, line
	}
}

// failure is one traceback.
type failure struct {
	title string
	line  int64
	// path is the first file in it, which is the test's.
	path   string
	output testrun.Output
	// message is the first line of the last exception.
	message           string
	inError, captured bool
}

func (s *session) startFailure(title string, line int64) {
	for _, prefix := range []string{"ERROR at setup of ", "ERROR at teardown of ", "[doctest] "} {
		title = strings.TrimPrefix(title, prefix)
	}
	if len(s.failures) == mostTracebacks {
		s.failures = s.failures[:mostTracebacks-1]
	}
	s.failures = append(s.failures, &failure{title: title, line: line})
}

var place = regexp.MustCompile(`^(\S+\.py):\d+:`)

func (f *failure) add(l *format.Line) {
	f.output.Add(l.Text, l.Number)
	if f.captured = f.captured || format.HasPrefix(l.Text, "--") && format.Contains(l.Text, "- Captured "); f.captured {
		return
	}
	// A syntax error gives its place before its name.
	isError := format.HasPrefix(l.Text, "E ") || string(l.Text) == "E"
	if text := format.Unindent(l.Text[1:]); isError && (!f.inError || f.message == "" || strings.HasPrefix(f.message, `File "`) && exception.Match(text)) {
		f.message = string(text)
	}
	if f.inError = isError; isError || format.Indented(l.Text) {
		return
	}
	if m := place.FindSubmatch(l.Text); m != nil {
		f.path = cmp.Or(f.path, string(m[1]))
	} else if f.path == "" && exception.Match(l.Text) || format.HasAnyPrefix(l.Text, "Expected:", "Expected nothing", "UNEXPECTED EXCEPTION: ") {
		// Neither --tb=native nor a doctest marks its error with an E.
		f.message = string(l.Text)
	}
}

var exception = regexp.MustCompile(`^[\w.]+(?:Error|Exception)(?:: |$)`)

// attach gives each traceback to its test. Tests of one title are taken in order, unless the file tells them apart.
func (s *session) attach() {
	byTitle := map[string][]*test{}
	for _, t := range s.tests {
		if t.Failed {
			byTitle[t.title] = append(byTitle[t.title], t)
		}
	}
	for _, f := range s.failures {
		var owner *test
		for _, t := range byTitle[f.title] {
			if t.Output == nil && (owner == nil || !f.isIn(owner) && f.isIn(t)) {
				owner = t
			}
		}
		if len(byTitle[f.title]) == 0 {
			if owner = s.unnamed(f); owner != nil {
				byTitle[f.title] = []*test{owner}
			}
		}
		if owner != nil {
			owner.Failed, owner.Line, owner.Output, owner.Message = true, f.line, &f.output, cmp.Or(f.message, owner.Message)
		}
	}
}

func (f *failure) isIn(t *test) bool { return strings.HasPrefix(t.Class+".", moduleOf(f.path)+".") }

// unnamed makes a test of a traceback that no other line accounts for.
func (s *session) unnamed(f *failure) *test {
	if path, found := strings.CutPrefix(f.title, "ERROR collecting "); found {
		t := s.test("::"+moduleOf(path), f.line)
		if t != nil {
			t.Kind = table.CaseWrapper
		}
		return t
	}
	path, parameters, hasParameters := strings.Cut(f.title, "[")
	if strings.Contains(path, " ") || f.message == "" {
		return nil
	}
	id := f.path + "::" + strings.ReplaceAll(path, ".", "::")
	if hasParameters {
		id += "[" + parameters
	}
	return s.test(id, f.line)
}

// report adds the session's tests. passes is the count on its closing line, if it was closed.
func (s *session) report(passes int, closed bool) {
	s.attach()
	named := 0
	for _, t := range s.tests {
		if t.passed {
			named++
		}
	}
	s.FailuresOnly = named == 0 && (passes > 0 || !closed)
	for _, t := range s.tests {
		t.Reruns = max(t.Reruns, t.listedReruns)
		// A test that was run again, and is not among the failures at the end, passed.
		t.PassedOnRerun = t.Reruns > 0 && !t.Failed && (t.passed || closed)
		if t.Reruns > 0 && !t.PassedOnRerun && !t.Failed {
			t.Failed = true
			t.Reruns--
		}
		if t.Output == nil && t.summary != 0 {
			t.Line = t.summary
		}
		t.Session = s.Session
		testrun.Add(s.file, testrun.Printed(name, s.file), &t.Attempt)
	}
}
