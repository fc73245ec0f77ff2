package extract

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
	"github.com/flakehouse/flakehouse/extract/internal/structured"
)

// escapedLog is a log that is escaped within a line, and the line without it.
type escapedLog struct{ outer, inner []byte }

// cutEscaped reports whether a line holds such a log, and if so sets log.
func cutEscaped(l *format.Line, log *escapedLog) bool {
	if isClusterLog(l.File.Kind) {
		return false
	}
	log.outer, log.inner = structured.CutEscaped(l.Text)
	return log.inner != nil
}

// takeEscaped reads a line and then the log within it, whose lines share its number.
func (r *router) takeEscaped(l *line, log escapedLog) {
	l.Text, l.lookup = log.outer, r.masker.lookUp(log.outer)
	inner := []lines.Line{{Raw: l.Raw, Number: l.Number, IsRed: l.red}}
	r.take(l)
	r.pending.keep()
	for text := range bytes.Lines(log.inner) {
		inner[0].Text = lines.Clean(trimEnd(text))
		r.route(inner)
	}
}
