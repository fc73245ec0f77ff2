// Package journal reads journald and syslog lines, and follows the units on which a bootstrap depends.
package journal

import (
	"bytes"
	"time"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Format reads journalctl's short, short-precise, short-iso and with-unit forms.
var Format = format.Format{
	Name:    format.Journal,
	Version: 3,
	Headers: []format.Header{
		{First: "JFMASOND", Peel: peelShort}, {First: "MTWFS", Peel: peelWithUnit}, {First: "-", Peel: peelNotice},
		{First: "123456789adefgjlmnosDMO\xd0\xd1", Peel: peelLocalised},
	},
	Breaks: format.Breaks{Every: []string{
		`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)? \S+ \S+:`,
	}},
	Finish: finishLoops,
	Watch:  func(f *format.File) format.Watcher { return &unitWatcher{file: f} },
	Cues:   unitCues,
}

// Mar 09 12:00:01 host unit[123]: text
func peelShort(l *format.Line) bool {
	text := l.Text
	if len(text) < 18 || text[3] != ' ' || l.Format == format.Journal {
		return false
	}
	date, rest := format.Word(format.Unindent(text[4:]))
	day, ok := clock.Number(date)
	ofDay, used := clock.OfDay(rest)
	if !ok || used == 0 || len(rest) == used || rest[used] != ' ' {
		return false
	}
	month := clock.Month(text[:3])
	if month == 0 {
		return false
	}
	if !peelSource(l, rest[used+1:], false) {
		return false
	}
	if !l.SetYearless(month, day, ofDay) {
		format.State[yearless](l.File.Run).latest = int64(day)*(24*time.Hour).Microseconds() + ofDay
	}
	return true
}

// peelLocalised reads the short form with a month in the host's language, as in "3月 09" or "janv. 09". The line gets no time.
func peelLocalised(l *format.Line) bool {
	const longestMonth, dayAndTime = 8, len(" 09 12:00:01 ")
	text := l.Text
	if len(text) < longestMonth+dayAndTime+1 || l.Format == format.Journal {
		return false
	}
	end := bytes.IndexByte(text[:longestMonth+1], ' ')
	if end < 3 || text[end+3] != ' ' || text[end+6] != ':' || text[end+dayAndTime-1] != ' ' {
		return false
	}
	_, isDay := clock.Number(text[end+1 : end+3])
	_, used := clock.OfDay(text[end+4:])
	return isDay && used > 0 && peelSource(l, text[end+dayAndTime:], true)
}

// yearless is the clock of a journal that does not say its year, in microseconds from the start of the month.
type yearless struct{ latest int64 }

// Sun 2025-03-09 12:00:01 UTC host unit.service[123]: text
func peelWithUnit(l *format.Line) bool {
	if len(l.Text) < 24 || l.Text[3] != ' ' {
		return false
	}
	at, used := clock.ISO(l.Text[4:])
	if used == 0 {
		return false
	}
	_, rest := format.Word(format.Unindent(l.Text[4+used:]))
	if !peelSource(l, rest, false) {
		return false
	}
	l.Time, l.File.Run.Anchor = at, at
	return true
}

// peelNotice takes the year from "-- Logs begin at Mon 2017-06-19 21:33:17 UTC".
func peelNotice(l *format.Line) bool {
	if !format.HasPrefix(l.Text, "-- ") || !format.HasSuffix(bytes.TrimSpace(l.Text), " --") {
		return false
	}
	if _, date, found := bytes.Cut(l.Text, []byte(" at ")); found && len(date) > 4 {
		if at, _ := clock.ISO(date[4:]); at != 0 {
			l.File.Run.Anchor = at
		}
	}
	l.Format, l.Opened, l.Known = format.Journal, true, true
	return true
}

// PeelSource takes the "host unit[123]: " that follows an ISO time, if it is there.
func PeelSource(l *format.Line) { peelSource(l, l.Text, true) }

func peelSource(l *format.Line, text []byte, needsProcess bool) bool {
	host, rest := format.Word(text)
	unit, message := format.Word(rest)
	if len(host) == 0 || len(unit) < 2 || unit[len(unit)-1] != ':' {
		return false
	}
	unit = unit[:len(unit)-1]
	bracket := bytes.IndexByte(unit, '[')
	switch {
	case bracket > 0 && unit[len(unit)-1] == ']' && format.IsDigit(unit[bracket+1]):
		unit = unit[:bracket]
	case needsProcess && string(unit) != "kernel":
		return false
	}
	l.Format, l.Component, l.Text = format.Journal, unit, message
	return true
}
