// Package aggregator reads the verdicts that OpenShift's job aggregator prints. It judges each
// test over ten or so runs of one job, and fails where one passed too seldom or ran too seldom.
package aggregator

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format gives a test of kind summary for each test that the aggregator failed.
var Format = format.Format{
	Name:    "aggregator",
	Version: 1,
	Watch:   testrun.Watch(func(f *format.File) format.Watcher { return &watcher{file: f} }),
	Cues:    format.Cues{Starts: []string{"Test Failed! "}},
}

var heading = regexp.MustCompile(`^Test Failed! suite=\[(?:root +)?(.*?)\], testCase=(.+)`)

type watcher struct {
	file    *format.File
	current *testrun.Attempt
}

// Line follows a heading, then "Message: ...". For an informing test the counts are a line further down.
func (w *watcher) Line(l *format.Line) {
	if format.HasPrefix(l.Text, "Test Failed! ") {
		w.End()
		if m := heading.FindSubmatch(l.Text); m != nil {
			suites := strings.Split(string(m[1]), "    ")
			w.current = &testrun.Attempt{
				Suite: suites[len(suites)-1], Name: string(m[2]), Kind: table.CaseSummary, Line: l.Number, Failed: true, Segment: w.file.Segment(),
			}
			l.Known = true
		}
		return
	}
	if w.current == nil {
		return
	}
	message, isMessage := bytes.CutPrefix(l.Text, []byte("Message: "))
	switch {
	case isMessage && format.HasPrefix(message, "*** NON-BLOCKING"):
		w.current.Informing, l.Known = true, true
		return
	case isMessage || w.current.Informing:
		w.current.Message, l.Known = string(message), true
	}
	w.End()
}

func (w *watcher) Idle() bool { return w.current == nil }

func (w *watcher) End() {
	if w.current == nil {
		return
	}
	// It prints a test once for each time that it looks at the results, but judges it once.
	if c := testrun.Add(w.file, testrun.Printed("aggregator", w.file), w.current); c != nil {
		c.Attempts = 1
	}
	w.current = nil
}
