package format

import "github.com/flakehouse/flakehouse/extract/internal/clock"

// yearless is a header's time that still lacks its year.
type yearless struct {
	month, date int
	ofDay       int64
}

// SetYearless gives the line a time whose year comes from the run, and reports whether the run has one yet.
// If not, the line keeps any time that it has.
func (l *Line) SetYearless(month, date int, ofDay int64) bool {
	if at := clock.Near(l.File.Run.Anchor, month, date, ofDay); at != 0 {
		l.Time = at
		return true
	}
	l.yearless, l.Barrier = yearless{month, date, ofDay}, true
	return false
}

// RetryYear gives the line its time if a watcher has found the year in the lines before it. The router calls it.
func (l *Line) RetryYear() {
	if y := l.yearless; y.month != 0 && l.Time == 0 {
		l.Time = clock.Near(l.File.Run.Anchor, y.month, y.date, y.ofDay)
	}
}
