// Package stamp peels the timestamps that something other than the program put
// in front of its lines: kubectl, a container runtime, Jenkins, GitHub Actions,
// GitLab, Zuul, Ansible's log_path, Go's log package and must-gather.
package stamp

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/journal"
)

// Format peels line prefixes.
var Format = format.Format{
	Name:    "stamp",
	Version: 2,
	Headers: []format.Header{{First: "012", Peel: peelBare}, {First: "[", Peel: peelBracketed}},
	Breaks: format.Breaks{
		Every: []string{
			`\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+(?:Z|[+-]\d\d:\d\d)\]?`,
			`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} \|`,
		},
		Header: []string{`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} p=\d+ u=\S+ (?:n=\S+ )?\|`, `\d{4}/\d\d/\d\d \d\d:\d\d:\d\d`},
		Start:  []string{`\[must-gather[^\]]*\] (?:OUT|POD)`},
	},
}

func peelBare(l *format.Line) bool {
	at, used := clock.ISO(l.Text)
	if used == 0 {
		return peelTimeOfDay(l)
	}
	rest := l.Text[used:]
	if len(rest) > 0 && rest[0] != ' ' && rest[0] != '\t' || format.HasPrefix(rest, " +0000 UTC") {
		return false
	}
	spaced := l.Text[10] == ' '
	setTime(l, at)
	l.Text = rest[min(1, len(rest)):]
	switch {
	case format.HasPrefix(l.Text, "| ") || string(l.Text) == "|":
		peelZuul(l)
	case format.HasPrefix(l.Text, "p="):
		peelAnsible(l)
	case format.HasAnyPrefix(l.Text, "stdout ", "stderr "):
		peelCRI(l)
	case !spaced && isStreamMark(l.Text):
		l.Text = l.Text[min(len(l.Text), len("01O ")):]
	case spaced && format.HasPrefix(l.Text, " "):
		l.Text = l.Text[1:]
	case !spaced:
		journal.PeelSource(l)
	}
	return true
}

// isStreamMark recognises what GitLab Runner puts after its time: "01O " for standard output, "01E+" for more of standard error.
func isStreamMark(text []byte) bool {
	return len(text) >= 3 && text[0] == '0' && format.IsDigit(text[1]) && (text[2] == 'O' || text[2] == 'E') && (len(text) == 3 || text[3] == ' ' || text[3] == '+')
}

func setTime(l *format.Line, at int64) {
	if at != 0 {
		l.Time, l.File.Run.Anchor = at, at
	}
}

// peelTimeOfDay takes Jenkins's short stamp, which has no date and so gives no time.
func peelTimeOfDay(l *format.Line) bool {
	_, used := clock.OfDay(l.Text)
	if used == 0 || used < len(l.Text) && l.Text[used] != ' ' {
		return false
	}
	l.Text = bytes.TrimPrefix(l.Text[min(used+1, len(l.Text)):], []byte(" "))
	return true
}

func peelBracketed(l *format.Line) bool {
	if format.HasPrefix(l.Text, "[must-gather") {
		return peelMustGather(l)
	}
	at, used := clock.ISO(l.Text[1:])
	if used == 0 {
		_, used = clock.OfDay(l.Text[1:])
	}
	if used == 0 || !format.HasPrefix(l.Text[1+used:], "]") {
		return false
	}
	setTime(l, at)
	l.Text = bytes.TrimPrefix(l.Text[used+2:], []byte(" "))
	return true
}

// [must-gather      ] OUT text
func peelMustGather(l *format.Line) bool {
	_, rest, found := bytes.Cut(l.Text, []byte("] "))
	if !found || !format.HasAnyPrefix(rest, "OUT", "POD") {
		return false
	}
	l.Component, l.Text = l.Text[1:len("[must-gather")], rest[min(4, len(rest)):]
	return true
}

// | host | text, or | text
func peelZuul(l *format.Line) {
	const longestHost = 80
	l.Format, l.Text = format.Zuul, l.Text[min(2, len(l.Text)):]
	host, _, found := bytes.Cut(l.Text[:min(len(l.Text), longestHost)], []byte(" |"))
	if spaces := bytes.Count(host, []byte(" ")); found && len(host) > 0 && (spaces == 0 || spaces == 2 && format.Contains(host, " -> ")) {
		l.Component, l.Text = host, l.Text[min(len(host)+3, len(l.Text)):]
	}
}

// p=28001 u=root n=ansible |  text
func peelAnsible(l *format.Line) {
	if bar := bytes.IndexByte(l.Text[:min(len(l.Text), 100)], '|'); bar > 0 && format.Contains(l.Text[:bar], " u=") {
		rest := bytes.TrimPrefix(l.Text[bar+1:], []byte(" "))
		l.Format, l.Text = format.Ansible, bytes.TrimPrefix(rest, []byte(" "))
	}
}

// stdout F text; a P in place of the F says that the line goes on.
func peelCRI(l *format.Line) {
	const tagAt = len("stdout ")
	if len(l.Text) <= tagAt || l.Text[tagAt] != 'F' && l.Text[tagAt] != 'P' || len(l.Text) > tagAt+1 && l.Text[tagAt+1] != ' ' {
		return
	}
	held := &l.File.Held[0]
	if l.Text[3] == 'e' {
		held = &l.File.Held[1]
	}
	partial := l.Text[tagAt] == 'P' && len(*held) < l.File.Run.Limits.LineBytes
	l.Text = l.Text[min(tagAt+2, len(l.Text)):]
	switch {
	case partial:
		*held, l.Fragment = append(*held, l.Text...), true
	case len(*held) > 0:
		l.Text, *held = append(*held, l.Text...), nil
	}
}
