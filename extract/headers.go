package extract

import (
	"cmp"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
)

const mostHeaders = 6

// headersByFirstByte holds, for each byte, the headers that can start with it.
var headersByFirstByte = func() (index [256][]func(*format.Line) bool) {
	var anyByte []func(*format.Line) bool
	for _, f := range formats {
		for _, h := range f.Headers {
			if h.First == "" {
				anyByte = append(anyByte, h.Peel)
			}
			for _, b := range []byte(h.First) {
				index[b] = append(index[b], h.Peel)
			}
		}
	}
	for b := range index {
		index[b] = append(index[b], anyByte...)
	}
	return index
}()

// line is a line whose headers are peeled.
type line struct {
	format.Line
	lookup
	red bool
}

func (l *line) isHeaded() bool { return l.Opened || l.Format == format.Journal }

// peelAhead peels the first lines of a group, up to one that the watchers must see before the next is peeled.
// Their lookups in the cache can then wait for memory together. Line by line, an ingest takes 8% more CPU time.
func (r *router) peelAhead(group []lines.Line) (ahead []line, rest []lines.Line, escaped escapedLog) {
	n := 0
	for i := range group {
		from, l := &group[i], &r.ahead[n]
		// No parser tells one blank line from many.
		if len(from.Text) == 0 && r.afterBlank {
			continue
		}
		if cap(l.Scratch) > longestJoin { // a few huge lines must not leave their size in every slot
			l.Scratch = nil
		}
		l.File, l.Raw, l.red = r.file, from.Raw, from.IsRed
		l.Reset(from.Text, cmp.Or(r.fixedLine, from.Number))
		if r.file.Unwrap != nil && !r.file.Unwrap(&l.Line, n > 0) {
			return r.ahead[:n], group[i:], escaped
		}
		r.afterBlank, r.number = len(from.Text) == 0, l.Number
		if peel(&l.Line); l.Fragment {
			continue
		}
		l.key = r.masker.key(l.Text)
		if n++; cutEscaped(&l.Line, &escaped) || l.Barrier || lineByLine {
			return r.ahead[:n], group[i+1:], escaped
		}
	}
	return r.ahead[:n], nil, escaped
}

// peel takes the headers off a line, and the white space off its end.
func peel(l *format.Line) {
	for peeled := 0; peeled < mostHeaders && len(l.Text) > 0 && !l.Opened && !l.Fragment; peeled++ {
		found := false
		for _, header := range headersByFirstByte[l.Text[0]] {
			if found = header(l); found {
				break
			}
		}
		if !found {
			break
		}
	}
	l.Text = trimEnd(l.Text)
}

func trimEnd(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}
