package extract

import (
	"cmp"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// record is a log record while its lines are being joined.
type record struct {
	// line is the first, with the text of all, or nil between records. Until keep, it is one of the router's.
	*line
	// rewritten is true where the text is no longer the one that was looked up.
	rewritten bool

	kept            line
	text, component []byte
}

// keep copies the record, before the lines that it points into are overwritten.
func (r *record) keep() {
	if r.line == nil || r.line == &r.kept {
		return
	}
	r.text, r.component = append(r.text[:0], r.Text...), append(r.component[:0], r.Component...)
	r.kept, r.line = *r.line, &r.kept
	r.Text, r.Component = r.text, r.component
}

func (r *record) join(l *format.Line) {
	if r.keep(); len(r.text) > 0 {
		r.text = append(r.text, '\n')
	}
	r.text = append(r.text, l.Text...)
	r.Text, r.rewritten = r.text, true
	if l.Role != "" && r.Role == "" {
		r.Role, r.Fault = l.Role, r.Fault || l.Fault
	}
}

// flush masks the pending record, gives it its signature, and writes it out as an event and perhaps as evidence.
func (r *router) flush() {
	rec, f := r.pending.line, r.file
	if r.pending.line = nil; rec == nil || len(rec.Text) == 0 {
		return
	}
	if r.pending.rewritten {
		rec.lookup = r.masker.lookUp(rec.Text)
	}
	// Components of a cluster use levels faithfully; the installer and scripts do not.
	judgeByWords := rec.Level == "" || rec.Format != format.Klog && !isClusterLog(f.Kind)
	rec.Text = r.masker.mask(rec.Text, &rec.lookup)
	message, id := rec.Text, rec.id

	if f.Run.Saw(rec.Time); rec.Time > f.Run.Latest {
		rec.Time = 0
	}
	r.x.events.add(&rec.Line, id)
	r.tally.add(rec.Format)
	f.Events++
	scope := f.Scope()
	scope.LastRecord, scope.LastTime = f.Events, max(scope.LastTime, rec.Time)

	if !rec.Known && rec.Origin != format.FromRunner {
		r.lastWord = nil
	}
	isClue := rec.Role != "" || rec.Fault || !rec.Known && (format.IsTrouble(rec.Level) || judgeByWords && rec.troubled)
	if r.transcribes {
		if t := f.Transcribe(message); t != nil {
			t.Line, t.ID, t.Origin, t.IsError, t.IsWarning = rec.Number, id, rec.Origin, format.IsGrave(rec.Level), rec.Level == table.Warning
			t.IsClue, t.IsKnown, t.IsHeaded, t.IsRed = isClue, rec.Known, rec.isHeaded(), rec.red
		}
	}
	if !isClue {
		return
	}
	clue := f.Again(id, rec.Number, rec.Time)
	if clue == nil {
		clue = &format.Clue{ID: id, Role: table.RoleLog, Level: rec.Level, Component: cmp.Or(string(rec.Component), f.Component), Text: string(message), Line: rec.Number, LastTime: rec.Time}
		if rec.Role != "" {
			clue.Role = rec.Role
		}
		if rec.Subject != "" {
			clue.Component = rec.Subject
		}
		f.AddClue(clue)
	}
	clue.Fault = clue.Fault || rec.Fault
	// A service logs errors to its last line and is well; a fatal, or a script's error, is the end.
	if !isClusterLog(f.Kind) && rec.Origin != format.FromRunner && (rec.Level == table.Fatal || rec.Level == table.Error && (rec.Format == format.Text || rec.Format == format.Zuul)) {
		r.lastWord = clue
	}
}

func isClusterLog(kind table.ArtifactKind) bool {
	return kind == table.KindPodLog || kind == table.KindJournal || kind == table.KindBundle
}
