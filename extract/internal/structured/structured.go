// Package structured reads the lines of logging libraries: logfmt and logrus in
// their four forms, zap's console form, and JSON.
package structured

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Format peels those headers. The installer's watcher renames the lines that are its own.
var Format = format.Format{
	Name:    format.Logfmt,
	Version: 2,
	Headers: []format.Header{
		{First: "tl", Peel: peelLogfmt},
		{First: "TDIWEFP", Peel: peelLevelWord},
		{First: "{", Peel: peelJSON},
		{Peel: peelWrapped},
	},
	Breaks: format.Breaks{
		Header: []string{
			`(?:TRACE|DEBUG|INFO|WARNING|ERROR|FATAL)(?:\b|$)`,
			`(?:DEBU|INFO|WARN|ERRO|FATA)\[\d[^\]]*\]`,
		},
		Start: []string{
			// A quoted message is passed over whole, whatever it quotes.
			`(?:time="\d{4}-[^"]+" )?level=(?:trace|debug|info|warning|error|fatal)\b(?: msg="(?:[^"\\]|\\.)*")?`,
			`\{"(?:level|ts|component|time|severity)":`,
		},
	},
}

func open(l *format.Line, name string) {
	if l.Opened = true; l.Format != format.Journal {
		l.Format = name
	}
}

// PeelLevel takes a header in logfmt, or a level word, off the start of the line.
func PeelLevel(l *format.Line) bool { return peelLogfmt(l) || peelLevelWord(l) }

// "INFO text" on a terminal, "INFO[0012] text" by logrus's default, or "INFO<tab>text" from zap.
func peelLevelWord(l *format.Line) bool {
	end := 0
	for end < len(l.Text) && l.Text[end]-'A' < 26 {
		end++
	}
	level := format.LevelOf(l.Text[:end])
	if level == "" || end < 4 {
		return false
	}
	rest := l.Text[end:]
	if len(rest) >= 6 && rest[0] == '[' && rest[5] == ']' {
		if _, ok := clock.Number(rest[1:5]); ok {
			rest = rest[6:]
		}
	}
	// Zuul reports a failed task as "host | ERROR".
	if len(rest) > 0 && rest[0] != ' ' && rest[0] != '\t' || l.Format == format.Zuul && len(l.Component) > 0 && len(rest) == 0 {
		return false
	}
	l.Level, l.Text = level, rest[min(1, len(rest)):]
	open(l, format.Levelled)
	return true
}

// peelWrapped finds a logfmt line behind the prefix of a test harness or a pipeline.
func peelWrapped(l *format.Line) bool {
	const longestPrefix = 160
	if l.Format == format.Journal {
		return false
	}
	start := l.Text[:min(len(l.Text), longestPrefix)]
	if bytes.IndexByte(start, '=') < 0 {
		return false
	}
	prefix, rest, found := bytes.Cut(start, []byte(" level="))
	if _, next := format.Word(rest); !found || !format.HasPrefix(next, "msg=") {
		return false
	}
	if stamp := bytes.Index(prefix, []byte(` time="`)); stamp >= 0 {
		prefix = prefix[:stamp]
	}
	// A chain of errors that ends in another program's line is no prefix.
	if bytes.ContainsAny(prefix, `"'{=`) || bytes.Contains(prefix, []byte(": ")) && format.HasSuffix(prefix, ":") && format.Trouble.InBytes(prefix) {
		return false
	}
	whole := l.Text
	if l.Text = whole[len(prefix)+1:]; peelLogfmt(l) {
		return true
	}
	l.Text = whole
	return false
}
