// Package klog reads the header that Kubernetes programs put on their lines.
package klog

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format reads klog's text and structured forms. Its JSON form is in package structured.
var Format = format.Format{
	Name:    format.Klog,
	Version: 1,
	Headers: []format.Header{{First: "IWEF", Peel: peel}},
	Breaks:  format.Breaks{Header: []string{`[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ \S+:\d+\]`}},
}

// glog prints this in front of its header in a program that has not parsed its flags.
const beforeFlags = "ERROR: logging before flag.Parse: "

var levels = [256]table.Level{'I': table.Info, 'W': table.Warning, 'E': table.Error, 'F': table.Fatal}

// E0309 12:00:01.123456       1 sync.go:24] text
func peel(l *format.Line) bool {
	const longestHeader = 160
	text := bytes.TrimPrefix(l.Text, []byte(beforeFlags))
	if len(text) < 22 || text[5] != ' ' || levels[text[0]] == "" {
		return false
	}
	date, ok := clock.Number(text[1:5])
	ofDay, used := clock.OfDay(text[6:])
	end := bytes.IndexByte(text[:min(len(text), longestHeader)], ']')
	if !ok || used == 0 || end < 6+used {
		return false
	}
	l.Level, l.Opened = levels[text[0]], true
	if l.Format != format.Journal {
		l.Format = format.Klog
	}
	// A time in front is better: it has a year and a zone.
	if l.Time == 0 {
		l.SetYearless(date/100, date%100, ofDay)
	}
	if len(l.Component) == 0 && l.File.Component == "" {
		source := text[bytes.LastIndexByte(text[:end], ' ')+1 : end]
		l.Component, _, _ = bytes.Cut(source, []byte(":"))
	}
	l.Text = bytes.TrimPrefix(text[end+1:], []byte(" "))
	return true
}
