package extract

import (
	"bytes"
	"io"
	"sync"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
	"github.com/flakehouse/flakehouse/extract/table"
)

// A record stops taking continuation lines at this size.
const longestJoin = 64 << 10

var splitter = func() *lines.Splitter {
	var breaks []format.Breaks
	for _, f := range formats {
		breaks = append(breaks, f.Breaks)
	}
	return lines.NewSplitter(breaks)
}()

// router peels each line's headers, shows the line to the watchers, and joins lines into records.
type router struct {
	x        *extraction
	file     *format.File
	watchers watchers
	echo     echoFilter
	// fixedLine, if not 0, is the number that every line gets.
	fixedLine int64
	// transcribes is true where the log may hold the failed part of its run.
	transcribes bool

	number     int64
	afterBlank bool
	tally      formatTally
	// lastWord is the clue of the last record, if a log that ends there has failed.
	lastWord *format.Clue
	*workspace
}

// workspace is the memory that a router passes on to the next.
type workspace struct {
	ahead   [lines.GroupSize]line
	pending record
	masker  masker
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// releaseWorkspace drops what would keep the run's rows alive.
func (w *workspace) releaseWorkspace() {
	for i := range w.ahead {
		w.ahead[i].File = nil
	}
	w.pending.kept.File = nil
	workspaces.Put(w)
}

func (x *extraction) readLog(f *format.File, text io.Reader, fixedLine int64) error {
	r := &router{x: x, file: f, fixedLine: fixedLine, echo: x.echoes.filter(f), workspace: workspaces.Get().(*workspace)}
	r.transcribes = fixedLine == 0 && worthKeeping(f)
	r.masker.reset(x.installers)
	f.Flush, f.EndOnError = r.flush, r.endOnError
	r.watchers.start(f)
	report, err := lines.Read(text, lines.Options{
		Longest: x.run.Limits.LineBytes, Splitter: splitter, Preview: previewFor(x.installers), Stop: func() error { return x.events.err },
	}, r.route)
	r.end()
	if report.Cut > 0 {
		f.Damaged("lines cut at %d bytes (limits.line_bytes): %d", x.run.Limits.LineBytes, report.Cut)
	}
	if report.Resplit {
		f.Remark("its newlines were lost, and were put back where records seem to start")
	}
	if r.echo.dropped > 0 {
		f.Remark("lines that repeat another file of the run, which has their rows: %d", r.echo.dropped)
	}
	return err
}

func (r *router) route(group []lines.Line) {
	for len(group) > 0 {
		var ahead []line
		var escaped escapedLog
		ahead, group, escaped = r.peelAhead(group)
		r.masker.lookUpAll(ahead)
		for i := range ahead {
			l := &ahead[i]
			if r.echo.drops(&l.Line) {
				continue
			}
			if i == len(ahead)-1 && escaped.inner != nil {
				r.takeEscaped(l, escaped)
			} else {
				r.take(l)
			}
		}
		r.pending.keep()
	}
}

func (r *router) take(l *line) {
	if l.Barrier {
		l.RetryYear()
	}
	text := l.Text
	if !l.found {
		l.cues = r.watchers.index.of(r.x.run, text, r.watchers.present)
	}
	r.watchers.show(&l.Line, l.cues)
	switch first := r.pending.line; {
	case len(l.Text) == 0 && (!l.Opened || l.Continues):
	case first != nil && len(first.Text) < longestJoin && (l.Continues || r.continues(&l.Line)):
		r.pending.join(&l.Line)
	default:
		r.flush()
		r.pending.line, r.pending.rewritten = l, !isSame(l.Text, text)
	}
}

// continues reports whether a line without a header is the rest of the record before it.
func (r *router) continues(l *format.Line) bool {
	if l.Opened || !l.Plain() || !r.pending.isHeaded() || l.Level != "" || l.Known || l.Role != "" || l.Origin != format.FromProgram {
		return false
	}
	if format.Indented(l.Text) || bytes.IndexByte([]byte("}]),"), l.Text[0]) >= 0 {
		return true
	}
	// klog leaves continuation lines bare, but in a mixed log they are as likely another program's.
	const writtenTogether = 50_000 // microseconds
	gap := l.Time - r.pending.Time
	if r.pending.Format != format.Klog || l.Time != 0 && (gap < 0 || gap > writtenTogether) || !r.tally.mostly(format.Klog) {
		return false
	}
	r.tally.bare++
	return true
}

func (r *router) end() {
	for stream, rest := range r.file.Held {
		if len(rest) > 0 {
			r.file.Held[stream] = nil
			r.route([]lines.Line{{Text: rest, Number: r.number}})
		}
	}
	r.flush()
	r.watchers.end()
	r.endOnError()
	r.file.Flush, r.file.EndOnError = func() {}, func() {}
	r.releaseWorkspace()
	if r.fixedLine == 0 {
		r.file.Format = r.tally.commonest()
	}
}

func (r *router) endOnError() {
	if r.flush(); r.lastWord != nil {
		r.lastWord.IsLastWord = r.lastWord.IsLastWord || r.lastWord.Role != table.RoleVerdict
		r.lastWord.Fault, r.lastWord.Role = true, table.RoleVerdict
	}
}
