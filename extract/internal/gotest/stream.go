package gotest

import (
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
)

// event is one line of "go test -json".
type event struct {
	Time    string   `json:"Time"`
	Action  string   `json:"Action"`
	Package string   `json:"Package"`
	Test    string   `json:"Test"`
	Elapsed *float64 `json:"Elapsed"`
	Output  string   `json:"Output"`
}

// latestEvent passes an event from the header to the watcher.
type latestEvent struct {
	event
	file *format.File
	line int64
}

// peelEvent leaves only what the test printed, so that other formats read it as they would the text form.
func peelEvent(l *format.Line) bool {
	const actionWithin = 400
	if !format.HasAnyPrefix(l.Text, `{"Time":`, `{"Action":`, `{"ImportPath":`) || !format.Contains(l.Text[:min(len(l.Text), actionWithin)], `"Action":`) {
		return false
	}
	var e event
	if jsondoc.Unmarshal(l.Text, &e) != nil || !isAction(e.Action) {
		return false
	}
	*format.State[latestEvent](l.File.Run) = latestEvent{e, l.File, l.Number}
	if at := clock.Parse(e.Time); at != 0 {
		l.Time, l.File.Run.Anchor = at, at
		l.File.Run.Saw(at)
	}
	l.Scratch = lines.AppendClean(l.Scratch[:0], []byte(strings.TrimRight(e.Output, "\r\n")))
	l.Text, l.Barrier = l.Scratch, true
	return true
}

func isAction(word string) bool {
	switch word {
	case "output", "run", "pass", "fail", "skip", "pause", "cont", "start", "bench", "attr", "artifacts", "build-output", "build-fail":
		return true
	}
	return false
}

// stream follows the events of packages that run side by side.
type stream struct {
	latest   *latestEvent
	packages map[string]*packageRun
}

// take reports whether the line was an event.
func (s *stream) take(f *format.File, l *format.Line) bool {
	const mostPackages = 10_000
	e := s.latest
	if e.file = nil; e.line != l.Number {
		return false
	}
	p := s.packages[e.Package]
	if p == nil {
		if strings.HasPrefix(e.Action, "build-") || len(s.packages) == mostPackages {
			return true
		}
		if s.packages == nil {
			s.packages = map[string]*packageRun{}
		}
		p = &packageRun{file: f, verbose: true}
		s.packages[e.Package] = p
	}
	switch e.Action {
	case "output":
		p.printed(e.Test, l)
	case "run", "pause", "cont":
		// A benchmark that passes has no event to say so.
		if !strings.HasPrefix(e.Test, "Benchmark") {
			p.announce(e.Test, e.Action, l.Number)
		}
	case "pass", "fail", "skip":
		if e.Test == "" {
			p.close(e.Package, e.Action == "fail", l.Number)
			delete(s.packages, e.Package)
		} else if len(p.tests) < mostWaiting || e.Action == "fail" {
			p.finish(e.Test, e.Action, e.Elapsed, l.Number)
		}
	}
	return true
}

func (p *packageRun) printed(testName string, l *format.Line) {
	text := format.Unindent(l.Text)
	switch {
	case format.HasAnyPrefix(text, "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- PASS", "--- SKIP", "ok  "):
		l.Known = true
		return
	case format.HasPrefix(text, "--- FAIL"):
		return
	case format.HasPrefix(text, "panic: "):
		p.notePanic(l)
	case format.HasPrefix(text, ginkgoBanner):
		p.sawGinkgo = true
	}
	if t := p.running[testName]; t != nil {
		t.print(l)
	}
}
