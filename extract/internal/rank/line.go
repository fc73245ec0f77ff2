package rank

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Only the start of a line is read; the rest of a longer one is data.
const longestRead = 320

// line is what ranking knows of one record.
type line struct {
	Set
	hints  hint
	indent int16
	// opening is a hash of its first word, without digits. The lines of a list share one.
	opening uint8
	// afterBlank is true where blank lines, or lines that were not kept, stand before it.
	afterBlank bool
}

func (l *line) says(h hint) bool { return l.hints&h != 0 }

func (l *line) hintIf(h hint, holds bool) {
	if holds {
		l.hints |= h
	}
}

// read gives the signals that a record has by itself.
func read(r *format.Record, record []byte) (l line) {
	whole := record
	if end := bytes.IndexByte(record, '\n'); end >= 0 {
		whole = record[:end]
	}
	if format.HasPrefix(record, "Traceback (most recent") {
		// Its last line names the exception.
		l.add(traceback)
		whole = record[bytes.LastIndexByte(record, '\n')+1:]
	}
	untagged, tag := untag(whole[:min(len(whole), longestRead)])
	text := trimLeft(untagged)
	for _, b := range untagged[:len(untagged)-len(text)] {
		if l.indent++; b == '\t' {
			l.indent += 3
		}
	}
	bytesByKind := censusOf(text)
	l.readPhrases(text)
	if bytesByKind.hasNonASCII {
		l.readMarks(text)
	}
	l.addIf(errorLevel, r.IsError || tag == errorTag || tag == npmTag)
	l.addIf(warning, r.IsWarning || tag == warningTag)
	// A tool's own word for the level counts for more than the words of its message.
	if tag == errorTag && !format.HasAnyPrefix(text, "WARN", "Warn", "warn") || l.says(stopsOnIt) {
		l.remove(just(warning))
	}
	l.addIf(logged, r.IsHeaded && !r.IsError || hasClock(text))
	l.addIf(annotation, format.HasPrefix(record, "##[error]"))
	l.addIf(red, r.IsRed)
	l.addIf(lengthy, len(whole) > longestRead)
	l.addIf(assertion, l.says(saysExpected) && l.says(saysOutcome))
	if tag == npmTag && isNpmStock(text) {
		l.remove(specific)
		l.add(advice)
	}
	// What follows a logger's header is the place of the call, and no diagnostic.
	l.hintIf(isLoggers, r.IsHeaded && !format.HasPrefix(text, "in "))
	l.readShape(text, whole, bytesByKind)
	l.settle(r, text)
	return l
}
