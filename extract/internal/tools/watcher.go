package tools

import (
	"cmp"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format gives a verdict, and a span for each stage and phase, for the installs of every tool in the run's set.
var Format = format.Format{
	Name:    "tools",
	Version: 3,
	Watch:   watch,
	Cues:    format.Cues{Match: mayConcern},
	Finish:  finish,
}

func watch(f *format.File) format.Watcher {
	// What runs within a cluster does not install it.
	if f.Kind == table.KindPodLog || f.Kind == table.KindBundle || f.Kind == table.KindInstallLog {
		return nil
	}
	return &watcher{file: f, set: setOf(f.Run)}
}

func setOf(run *format.Run) *Set {
	if set := format.State[state](run).set; set != nil {
		return set
	}
	return builtInSet()
}

type watcher struct {
	file *format.File
	set  *Set
	// latest holds each tool's last attempt, the one that spoke last at the end.
	latest []*attempt
	hits   []hit
	// openError is the error whose further lines may follow.
	openError openError
	// dump is the stretch of the cluster's logs that is being printed; dumps are all of them.
	dump  dump
	dumps []dump
}

// dump is a segment with the cluster's logs. It is set aside if its tool has a result, which may come later.
type dump struct {
	tool    *Tool
	segment *format.Segment
}

func (w *watcher) Line(l *format.Line) {
	if len(l.Text) == 0 || l.Format == format.Installer && l.Level == table.Debug {
		return
	}
	isPrompt := w.scan(l)
	if len(w.hits) == 0 && len(w.latest) == 0 && w.dump.tool == nil {
		return
	}
	if slices.ContainsFunc(w.hits, func(h hit) bool { return h.meaning == isNotice }) {
		l.Known, w.hits = l.Role == "", w.hits[:0]
	}
	w.follow(isPrompt)
	w.noteLastWord(l)
	if w.joins(l) {
		return
	}
	// Within an escaped log the order of the lines counts, and within one line that of the meanings.
	if !slices.ContainsFunc(w.hits, func(h hit) bool { return h.meaning == isStart }) {
		slices.SortStableFunc(w.hits, func(a, b hit) int { return cmp.Compare(a.meaning, b.meaning) })
	}
	// A line that another parser has taken keeps its record and its segment.
	taken := l.Continues || l.Role != "" || l.Format == format.Ansible && l.Known
	for _, h := range w.hits {
		w.apply(l, h, taken)
	}
	const mostDumps = 1000
	if n := len(w.dumps); w.dump.tool != nil && n < mostDumps && (n == 0 || w.dumps[n-1].segment != w.file.Segment()) {
		w.dumps = append(w.dumps, dump{w.dump.tool, w.file.Segment()})
	}
}

func (w *watcher) Idle() bool { return len(w.latest) == 0 && w.dump.tool == nil }

// follow ends the attempts that the script has gone past, and gives the others the current segment.
func (w *watcher) follow(isPrompt bool) {
	scope := w.file.Scope()
	if w.dump.tool != nil && (isPrompt || w.dump.segment.Scope != scope) {
		w.endDump()
	}
	for _, a := range w.latest {
		switch {
		case a.left:
		case isPrompt || a.scope != scope:
			a.end()
			if a.left, w.openError = true, (openError{}); a.scope == scope && a.spoke {
				w.file.Cut().Stage = ""
			}
		case a.result == "" && a.spoke:
			a.hold(w.file.Segment())
		}
	}
}

func (w *watcher) endDump() {
	if w.dump.tool != nil && w.dump.segment.Scope == w.file.Scope() {
		w.file.Cut()
	}
	w.dump = dump{}
}

// inDump reports whether the line is among the logs that a tool prints after its result.
func (w *watcher) inDump() bool {
	a := w.current(w.dump.tool)
	return a != nil && a.result != ""
}

// wants spares the patterns that mean nothing now their regular expression.
func (w *watcher) wants(p *Pattern) bool {
	switch p.meaning {
	case isDetail:
		return w.openError.tool == p.tool
	case isError:
		a := w.current(p.tool)
		return a != nil && a.result != table.Success
	}
	return true
}

// current returns the tool's attempt, unless the script has gone past it.
func (w *watcher) current(tool *Tool) *attempt {
	for _, a := range w.latest {
		if a.tool == tool && !a.left {
			return a
		}
	}
	return nil
}

func (w *watcher) apply(l *format.Line, h hit, taken bool) {
	if outer := w.caller(h.tool); outer != nil {
		if h.meaning == isFailure {
			w.innerFailure(l, h, outer, taken)
		}
		return
	}
	a := w.current(h.tool)
	switch h.meaning {
	case isCommand:
		w.begin(l, h.tool, true)
	case isStart:
		if a == nil || a.spoke && a.lastLine != l.Number {
			a = w.begin(l, h.tool, taken)
		}
		if w.touch(l, a, h); a.result == "" {
			a.reach(l, table.StageConfig)
		}
	case isPhase:
		if a == nil {
			a = w.begin(l, h.tool, taken)
		}
		if a.result == "" && !a.has(PhaseName(h.tool.Name, h.phase.Name)) {
			w.progress(l, a, h, taken)
			a.enter(l, h.phase, format.Seconds(h.group("timeout")))
			w.file.Segment().Stage = a.stage
		}
	case isSuccess:
		w.succeed(l, a, h, taken)
	case isFailure, isError:
		w.fail(l, a, h, taken)
	case isRetry:
		w.retry(l, a, h, taken)
	case isClosing:
		w.close(l, a, h, taken)
	case isDump:
		if !taken && w.dump.tool == nil {
			w.dump = dump{h.tool, w.file.Cut()}
		}
	}
}

// caller returns the attempt within which the tool is being run, if any.
func (w *watcher) caller(tool *Tool) *attempt {
	for _, a := range w.latest {
		if !a.left && a.result != table.Success && slices.Contains(a.tool.Runs, tool.Name) {
			return a
		}
	}
	return nil
}

func (w *watcher) begin(l *format.Line, tool *Tool, taken bool) *attempt {
	w.endDump()
	a := &attempt{tool: tool, file: w.file, scope: w.file.Scope(), lastLine: l.Number}
	if at := slices.IndexFunc(w.latest, func(a *attempt) bool { return a.tool == tool }); at >= 0 {
		before := w.latest[at]
		before.end()
		if a.failed = before.failed; before.result == table.Failure && a.failed == nil {
			a.failed = before
		}
		w.latest = slices.Delete(w.latest, at, at+1)
	}
	if !taken {
		w.file.Cut()
	}
	w.latest = append(w.latest, a)
	format.State[state](w.file.Run).add(a)
	return a
}

func (w *watcher) touch(l *format.Line, a *attempt, h hit) {
	a.spoke, a.lastLine = true, l.Number
	a.release, a.target = cmp.Or(h.group("release"), a.release), cmp.Or(h.group("target"), a.target)
}

// progress notes that the tool got further, so that the errors before this line were overcome.
func (w *watcher) progress(l *format.Line, a *attempt, h hit, taken bool) {
	w.endDump()
	if w.touch(l, a, h); !taken {
		w.file.Cut()
	}
	a.recover()
}

func (w *watcher) succeed(l *format.Line, a *attempt, h hit, taken bool) {
	if a != nil && a.result == table.Success {
		return
	}
	if a == nil || a.result == table.Failure {
		a = w.begin(l, h.tool, taken)
	}
	w.progress(l, a, h, taken)
	a.conclude(l.Time, table.Success, "")
	w.file.Segment().Stage = ""
}

func (w *watcher) End() {
	slices.SortStableFunc(w.latest, func(a, b *attempt) int { return cmp.Compare(a.lastLine, b.lastLine) })
	for _, a := range w.latest {
		if !a.left {
			a.end()
		}
		// A service that is started again, and has not come up, has still failed.
		a = cmp.Or(a.failed, a)
		if a.result != "" || a.spoke && !a.left {
			format.State[state](w.file.Run).decide(a)
		}
		for _, d := range w.dumps {
			d.segment.Aside = d.segment.Aside || d.tool == a.tool && a.result != ""
		}
	}
}
