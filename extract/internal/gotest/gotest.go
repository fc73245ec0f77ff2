// Package gotest reads what "go test" prints, as text or with -json, and gotestsum's summary of it.
package gotest

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
)

const name = "go-test"

// Format gives a test for each result. Its suite and class are the package, as in Go's JUnit reporters.
var Format = format.Format{
	Name:    name,
	Version: 1,
	Wants:   format.WantsReports("*go*test*.json", "*go*test*.jsonl", "test-output.json", "test-results.json", "test.json"),
	Headers: []format.Header{{First: "{", Peel: peelEvent}},
	Watch: testrun.Watch(func(f *format.File) format.Watcher {
		return &watcher{file: f, stream: stream{latest: format.State[latestEvent](f.Run)}}
	}),
	Cues: format.Cues{Starts: []string{"=== ", "--- ", "ok  ", "FAIL", "PASS", "panic: ", ginkgoBanner}},
}

type watcher struct {
	file   *format.File
	stream stream
	// text is the package being printed. Its name comes last.
	text *packageRun
	// speaker is the test whose output follows. After its result, only indented lines are its own.
	speaker     *test
	afterResult bool
	// summarized is the failure that gotestsum is repeating.
	summarized *testrun.Attempt
}

var (
	resultLine  = regexp.MustCompile(`^--- (PASS|FAIL|SKIP): (\S+) \((\d[\d.]*)(?:s| seconds)\)$`)
	packageLine = regexp.MustCompile(`^(ok|FAIL) *[\t ](\S+)[\t ]+(?:\d[\d.]*s|\(cached\)|\[(?:build|setup) failed\])(?:\s|$)`)
	summaryLine = regexp.MustCompile(`^=== FAIL: (\S+) (\S+)(?: \(re-run \d+\))? \((?:\d[\d.]*s|unknown)\)$`)
)

func (w *watcher) Line(l *format.Line) {
	if l.Barrier && w.stream.latest.file == w.file && w.stream.take(w.file, l) {
		return
	}
	text := format.Unindent(l.Text)
	if len(text) == 0 {
		return
	}
	switch text[0] {
	case '=':
		if format.HasPrefix(text, "=== ") && w.announcement(l, text) {
			return
		}
	case '-':
		if format.HasPrefix(text, "--- ") && w.summarized == nil && w.result(l, text) {
			return
		}
	case 'o', 'F':
		if format.HasAnyPrefix(text, "ok  ", "FAIL\t", "FAIL ") && w.summarized == nil && w.packageEnd(l, text) {
			return
		}
	case 'R':
		if format.HasPrefix(text, ginkgoBanner) {
			w.current().sawGinkgo = true
		}
	}
	if w.text != nil || w.summarized != nil {
		w.output(l, text)
	}
}

func (w *watcher) Idle() bool { return w.speaker == nil && w.summarized == nil }

func (w *watcher) current() *packageRun {
	if w.text == nil {
		w.text = &packageRun{file: w.file}
	}
	return w.text
}

func (w *watcher) output(l *format.Line, text []byte) {
	switch {
	case w.summarized != nil && format.HasPrefix(text, "DONE "):
		w.endSummary()
	case w.summarized != nil:
		w.summarized.Output.Add(l.Text, l.Number)
	case string(text) == "PASS" || string(text) == "FAIL":
		w.text.ended, w.speaker = true, nil
	case format.HasPrefix(text, "panic: "):
		w.text.notePanic(l)
		fallthrough
	default:
		if w.speaker != nil && (!w.afterResult || format.Indented(l.Text) || format.HasPrefix(text, "panic: ")) {
			// Before Go 1.14 a test's own messages came after its result with -v too, and what came before is noise.
			if w.afterResult && !w.speaker.spokeLast && w.speaker.Output != nil && format.Indented(l.Text) && !format.HasPrefix(text, "panic: ") {
				*w.speaker.Output = testrun.Output{}
			}
			w.speaker.spokeLast = w.afterResult
			w.speaker.print(l)
		} else {
			w.speaker = nil
		}
	}
}

// announcement reads "=== RUN   TestName" and its like.
func (w *watcher) announcement(l *format.Line, text []byte) bool {
	verb, rest := format.Word(text[len("=== "):])
	switch string(verb) {
	case "RUN", "CONT", "NAME", "PAUSE":
		if rest = format.Unindent(rest); w.summarized != nil || bytes.IndexByte(rest, ' ') >= 0 {
			return false
		}
		if w.speaker, w.afterResult = nil, false; len(rest) > 0 {
			w.speaker = w.current().announce(string(rest), strings.ToLower(string(verb)), l.Number)
		}
	case "FAIL:":
		w.endSummary()
		if m := summaryLine.FindSubmatch(text); m != nil {
			w.summarized = &testrun.Attempt{Suite: string(m[1]), Class: string(m[1]), Name: string(m[2]), Line: l.Number, Failed: true, Output: new(testrun.Output), Segment: w.file.Segment()}
		}
	default:
		w.endSummary()
		return false
	}
	l.Known = true
	return true
}

func (w *watcher) endSummary() {
	if w.summarized != nil {
		if w.summarized.Class == "." {
			w.summarized.Suite, w.summarized.Class = "", ""
		}
		w.summarized.Message = testrun.GoComplaint(w.summarized.Output.String())
		w.summarized.Session = &testrun.Session{FailuresOnly: true}
		testrun.Add(w.file, testrun.Printed("gotestsum", w.file), w.summarized)
		w.summarized = nil
	}
}

func (w *watcher) result(l *format.Line, text []byte) bool {
	m := resultLine.FindSubmatch(text)
	if m == nil {
		return false
	}
	p := w.current()
	// Without -v a test's output comes after its result.
	w.speaker, w.afterResult = p.finish(string(m[2]), strings.ToLower(string(m[1])), format.Seconds(string(m[3])+"s"), l.Number), true
	l.Known = string(m[1]) != "FAIL"
	if len(p.tests) >= mostWaiting {
		p.report("", false)
	}
	return true
}

func (w *watcher) packageEnd(l *format.Line, text []byte) bool {
	m := packageLine.FindSubmatch(text)
	if m == nil {
		return false
	}
	failed := string(m[1]) == "FAIL"
	w.current().close(string(m[2]), failed, l.Number)
	w.text, w.speaker, l.Known = nil, nil, !failed
	return true
}

func (w *watcher) End() {
	// A test binary that is run by itself never names its package.
	if w.text != nil && len(w.text.tests) > 0 {
		if w.text.verbose && !w.text.ended && w.text.crash == "" {
			testrun.CutOff(w.file)
		}
		w.text.report("", w.text.crash != "")
	}
	w.endSummary()
	for _, name := range slices.Sorted(maps.Keys(w.stream.packages)) {
		p := w.stream.packages[name]
		if name != "" {
			testrun.CutOff(w.file)
		}
		p.report(name, p.crash != "")
	}
}
