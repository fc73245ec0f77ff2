package queries

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Period is a range of UTC days, both ends included. The zero Period is all
// time, and alone includes the runs that have no date.
type Period struct {
	First, Last time.Time
}

// Days returns the period from the day of first to the day of last.
func Days(first, last time.Time) Period { return Period{dayOf(first), dayOf(last)} }

// WeekOf returns the ISO week that holds a moment.
func WeekOf(t time.Time) Period {
	monday := dayOf(t).AddDate(0, 0, -(int(t.UTC().Weekday())+6)%7)
	return Period{monday, monday.AddDate(0, 0, 6)}
}

// LastWholeWeek returns the week before the one that holds now.
func LastWholeWeek(now time.Time) Period { return WeekOf(now.AddDate(0, 0, -7)) }

var weekName = regexp.MustCompile(`^(\d{4})-?[Ww](\d{1,2})$`)

// ParseWeek reads an ISO week such as 2026-W50.
func ParseWeek(name string) (Period, error) {
	parts := weekName.FindStringSubmatch(name)
	if parts == nil {
		return Period{}, fmt.Errorf("%q is not an ISO week such as 2026-W50", name)
	}
	year, _ := strconv.Atoi(parts[1])
	number, _ := strconv.Atoi(parts[2])
	// 4 January is always in week 1.
	week := WeekOf(time.Date(year, time.January, 4+7*(number-1), 0, 0, 0, 0, time.UTC))
	if y, n := week.First.ISOWeek(); y != year || n != number || year < 1970 {
		return Period{}, fmt.Errorf("%d has no week %d", year, number)
	}
	return week, nil
}

// String names a week as ParseWeek reads it, and any other period by its ends.
func (p Period) String() string {
	switch {
	case p.isAll():
		return "all time"
	case p == WeekOf(p.First):
		year, number := p.First.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, number)
	}
	return p.First.Format(time.DateOnly) + " to " + p.Last.Format(time.DateOnly)
}

func dayOf(t time.Time) time.Time {
	year, month, day := t.UTC().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func (p Period) isAll() bool { return p.First.IsZero() && p.Last.IsZero() }

func (p Period) holds(day time.Time) bool {
	return p.isAll() || !day.IsZero() && !day.Before(p.First) && !day.After(p.Last)
}

func (p Period) widened(before, after int) Period {
	if p.isAll() {
		return p
	}
	return Period{p.First.AddDate(0, 0, -before), p.Last.AddDate(0, 0, after)}
}

// union returns the shortest period that holds both.
func (p Period) union(q Period) Period {
	if p.isAll() || q.isAll() {
		return Period{}
	}
	if q.First.Before(p.First) {
		p.First = q.First
	}
	if q.Last.After(p.Last) {
		p.Last = q.Last
	}
	return p
}
