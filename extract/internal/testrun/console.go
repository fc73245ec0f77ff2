package testrun

import (
	"bytes"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Watch returns a format's Watch. What a cluster logged is never the run's own tests, nor is the
// end of a log that a report quotes, so those get no watcher.
func Watch(start func(*format.File) format.Watcher) func(*format.File) format.Watcher {
	return func(f *format.File) format.Watcher {
		switch f.Kind {
		case table.KindPodLog, table.KindJournal, table.KindBundle, table.KindResources, table.KindInstallLog, table.KindJUnit:
			return nil
		}
		return start(f)
	}
}

// Session is one start of a runner, within a log.
type Session struct {
	// FailuresOnly says that the runner does not name the tests that pass.
	FailuresOnly bool

	file *format.File
	// ranOthers is true where it ran a test that had not just failed.
	ranOthers bool
	// closedAt counts the file's records up to the runner's closing line, and is 0 without one.
	closedAt int64
}

// NewSession starts a session in a log.
func NewSession(f *format.File) *Session {
	const sessionsPerRun = 100_000
	s := &Session{file: f}
	if all := format.State[results](f.Run); len(all.sessions) < sessionsPerRun {
		all.sessions = append(all.sessions, s)
	}
	return s
}

// Close says that the current line is the runner's last.
func (s *Session) Close() { s.closedAt = s.file.Events + 1 }

// CutOff says that the log stops while the runner is at work. In a CI run that is the
// job's fate, and the CI system says so; a log by itself may have lost the tests that failed.
func CutOff(f *format.File) {
	if !f.Run.InCI {
		f.Damaged("it stops before its tests end")
	}
}

// endsItsLog reports whether no more than a closing word follows the session.
func (s *Session) endsItsLog() bool {
	// The record before the closing line is still being joined when a watcher sees that line.
	const slack = 3
	return s.closedAt > 0 && s.file.Events-s.closedAt <= slack
}

// Output holds the start and the end of what a test printed, and the number of each line.
type Output struct {
	text  []byte
	lines []outputLine
}

type outputLine struct {
	end    int
	number int64
}

// Add copies one line.
func (o *Output) Add(text []byte, number int64) {
	const longestLine, keptAtEachEnd = 4 << 10, 16 << 10
	o.text = append(append(o.text, text[:min(len(text), longestLine)]...), '\n')
	o.lines = append(o.lines, outputLine{len(o.text), number})
	if len(o.text) < 4*keptAtEachEnd {
		return
	}
	head, tail := o.lineAt(keptAtEachEnd), o.lineAt(len(o.text)-keptAtEachEnd)
	from, to := o.lines[head].end, o.lines[tail].end
	o.text, o.lines = slices.Delete(o.text, from, to), slices.Delete(o.lines, head+1, tail+1)
	for i := head + 1; i < len(o.lines); i++ {
		o.lines[i].end -= to - from
	}
}

func (o *Output) lineAt(offset int) int {
	i, _ := slices.BinarySearchFunc(o.lines, offset+1, func(l outputLine, end int) int { return l.end - end })
	return i
}

func (o *Output) String() string {
	if o == nil {
		return ""
	}
	return strings.TrimRight(string(o.text), "\n")
}

// lineOf returns the number of the first line that ends with message's first, or else of the last that holds its start, or 0.
func (o *Output) lineOf(message string) int64 {
	const enough = 80
	first, _, _ := strings.Cut(message, "\n")
	start := first[:min(len(first), enough)]
	if o == nil || start == "" {
		return 0
	}
	if at := bytes.Index(o.text, []byte(first+"\n")); at >= 0 {
		return o.lines[o.lineAt(at)].number
	}
	if at := bytes.LastIndex(o.text, []byte(start)); at >= 0 {
		return o.lines[o.lineAt(at)].number
	}
	return 0
}
