// Package crash finds Go panics and fatal errors, Python tracebacks and kills for want of memory.
package crash

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/redact"
	"github.com/flakehouse/flakehouse/internal/signature"
)

// Format gives a crashes row for each Go crash, however often it was printed.
var Format = format.Format{
	Name:    "crash",
	Version: 2,
	Breaks: format.Breaks{
		Header: []string{`created by`},
		Start: []string{
			`\t?panic: `, `Observed a panic: `, `fatal error: `, `\[signal SIG`, `goroutine \d+ (?:gp=\S+ m=\S+ (?:mp=\S+ )?)?\[`,
			`\t?/\S+\.(?:go|s):\d+`, `[\w./%-]+\.[\w.()*/\[\]-]+\((?:0x|\{|\.\.\.|\))`, `panic\((?:0x|\{)`,
		},
	},
	Watch: func(f *format.File) format.Watcher { return &watcher{file: f} },
	Cues: format.Cues{
		Starts: []string{"panic: ", "fatal error: ", "Observed a panic", `"Observed a panic"`, "Traceback ("},
		Match:  func(_ *format.Run, text []byte) bool { return isKernelKill(text) },
	},
	Finish: finish,
}

const (
	stackBytes    = 8 << 10
	messageBytes  = 2000
	crashesPerRun = 1000
)

// report is one printing of a crash.
type report struct {
	table.Crash
	record   string
	stack    []byte
	segment  *format.Segment
	observed bool
	// goroutines counts the stacks seen; only the first is that of the crash.
	goroutines int
	// bareLines counts the lines between the message and the first stack.
	bareLines int
	// unit is the journal unit that printed it, since other units' lines come in between.
	unit string
}

type watcher struct {
	file    *format.File
	current *report
	// previous is the report before it, which a handler that panics again repeats.
	previous  *report
	traceback bool
}

func (w *watcher) Line(l *format.Line) {
	if w.current != nil && w.follow(l) {
		return
	}
	if w.traceback {
		// The first line that is not indented names the exception, and is the last.
		w.traceback, l.Continues = format.Indented(l.Text), !l.Opened
		return
	}
	switch text := l.Text; {
	case format.HasAnyPrefix(text, "panic: ", "fatal error: "):
		w.start(l, false)
	case format.HasAnyPrefix(text, "Observed a panic", `"Observed a panic"`):
		w.start(l, true)
	case string(text) == "Traceback (most recent call last):":
		w.traceback, l.Level = true, table.Error
	case isKernelKill(text) && (l.Plain() || l.Format == format.Journal):
		l.Level, l.Fault = table.Error, true
	}
}

func (w *watcher) Idle() bool { return w.current == nil && !w.traceback }

func isKernelKill(text []byte) bool {
	return format.HasAnyPrefix(text, "M", "[") && format.Contains(text[:min(len(text), 80)], "ut of memory: Kill")
}

func (w *watcher) start(l *format.Line, observed bool) {
	first, rest, _ := bytes.Cut(l.Text, []byte("\n"))
	w.current = &report{record: string(first), segment: w.file.Segment(), observed: observed}
	if l.Format == format.Journal {
		w.current.unit = string(l.Component)
	}
	w.current.Crash = table.Crash{
		Message: panicValue(string(first)), Component: cmp.Or(w.file.Component, w.current.unit),
		TS: format.Time(l.Time), Artifact: w.file.Path, Line: l.Number,
	}
	// A logger that quotes its message has the stack on the same line.
	if _, quoted, found := bytes.Cut(first, []byte(` stacktrace="`)); found {
		rest = []byte(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(string(quoted)))
	}
	for line := range bytes.SplitSeq(rest, []byte("\n")) {
		w.current.add(bytes.TrimSpace(line))
	}
	if l.Known = true; l.Level == "" {
		l.Level = table.Fatal
	}
}

// follow takes a line of the current report, or ends the report.
func (w *watcher) follow(l *format.Line) bool {
	r := w.current
	if r.unit != "" && string(l.Component) != r.unit {
		return false
	}
	if l.Opened && l.Format != format.Logfmt && l.Format != format.Levelled || !r.add(bytes.TrimSpace(l.Text)) {
		w.End()
		return false
	}
	l.Continues, l.Known = true, true
	return true
}

// add reports whether the line belongs to the report.
func (r *report) add(text []byte) bool {
	const longestMessageLines = 12
	switch {
	case len(text) == 0:
		return true
	case format.HasPrefix(text, "goroutine ") && format.HasSuffix(text, "]:") || string(text) == "runtime stack:":
		r.goroutines++
	case isStackLine(text):
	case format.HasPrefix(text, "panic: "):
		// A chained panic comes before any stack. After one, it is the handler's repeat or a new crash.
		return len(r.stack) == 0 && !r.observed
	case format.HasPrefix(text, "[signal ") || string(text) == ">":
		return true
	case len(r.stack) == 0 && !r.observed && r.bareLines < longestMessageLines && isMessageLine(text):
		r.bareLines++
		return true
	default:
		return false
	}
	if (r.goroutines <= 1 || bytes.HasPrefix(r.stack, []byte("runtime stack:")) && r.goroutines == 2) && len(r.stack) < stackBytes {
		r.stack = append(append(r.stack, text...), '\n')
	}
	return true
}

// isMessageLine recognises what the testing package and the runtime print between a panic and its stack.
func isMessageLine(text []byte) bool {
	return format.HasAnyPrefix(text, "running tests:", "Test", "runtime: ", "Your ", "Ginkgo ")
}

func (w *watcher) End() {
	r := w.current
	if r == nil {
		return
	}
	w.current = nil
	// A C compiler prints "fatal error: " too, but no stack.
	if len(r.stack) == 0 && strings.HasPrefix(r.record, "fatal error: ") && !isRuntimeFatal(r.Message) {
		w.file.Note(r.segment, &format.Clue{Role: table.RoleLog, Level: table.Fatal, Text: r.record, Line: r.Line})
		return
	}
	r.Stack, r.Frame = strings.TrimSuffix(string(r.stack), "\n"), ownFrame(r.stack)
	crashes := format.State[reports](w.file.Run)
	if first := w.previous; first != nil && first.observed && !r.observed && strings.Contains(first.record, r.Message) {
		w.previous = nil
		if strings.Contains(r.Stack, "goroutine ") && !strings.Contains(first.Stack, "goroutine ") {
			first.Stack, first.Frame = r.Stack, r.Frame
		}
		first.Message = r.Message
		return
	}
	if w.previous = r; len(crashes.list) < crashesPerRun {
		crashes.list = append(crashes.list, fileReport{w.file, r})
	}
}

func isRuntimeFatal(message string) bool {
	return format.HasAnyPrefix([]byte(message), "concurrent map", "runtime: ", "all goroutines", "stack overflow", "sync: ", "unexpected signal", "out of memory")
}

type fileReport struct {
	file *format.File
	*report
}

type reports struct{ list []fileReport }

func finish(run *format.Run) {
	seen := map[string]bool{}
	for _, r := range format.State[reports](run).list {
		r.Message = format.Clip(redact.String(r.Message), messageBytes)
		r.Component = cmp.Or(r.Component, programOf(r.Frame))
		id := signature.Sum([]byte(signature.Pattern(r.Message) + "\n" + stableFrame(r.Frame)))
		r.Signature = id.String()
		r.file.Note(r.segment, &format.Clue{
			ID: id, Role: table.RoleCrash, Level: table.Fatal, Component: r.Component, Reason: r.Frame,
			Text: r.record, Line: r.Line, LastTime: format.Micros(r.TS), Fault: true,
			Recovered: restartedWell(run, r.file) || abortsRequest(r.Message),
		})
		if !seen[r.Signature] {
			seen[r.Signature] = true
			run.Crashes = append(run.Crashes, r.Crash)
		}
	}
}

// abortsRequest recognises the panics with which a server drops one request and carries on.
func abortsRequest(message string) bool {
	return strings.Contains(message, "killing connection/stream") || strings.Contains(message, "net/http: abort Handler")
}

// restartedWell reports whether the file is the log of a container's earlier life, in a pod that is ready now.
// Where no list of pods says so, a later life that did not crash does.
func restartedWell(run *format.Run, f *format.File) bool {
	if !strings.Contains(f.Base(), "previous") {
		return false
	}
	for _, pod := range run.Pods {
		if strings.Contains(f.Path, "/"+pod.Name+"/") || strings.Contains(f.Path, "_"+pod.Name+"_") {
			return pod.Ready
		}
	}
	current := strings.NewReplacer("/previous.log", "/current.log", "_previous.log", ".log").Replace(f.Path)
	return current != f.Path && slices.ContainsFunc(run.Files, func(later *format.File) bool { return later.Path == current && later.Events > 0 }) &&
		!slices.ContainsFunc(format.State[reports](run).list, func(r fileReport) bool { return r.file.Path == current })
}
