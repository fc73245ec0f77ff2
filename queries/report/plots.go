package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/internal/render"
)

// Plots are boxes placed in per cent of their frame, so they fit any width and their text never shrinks.

// A bar reaches from Start to Start+Size.
type bar struct {
	Class, Label string
	Start, Size  float64
}

func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(1000*min(max(part/whole, 0), 1)) / 10
}

// A whisker is a rate within its interval.
type whisker struct {
	Interval bar
	At       float64
}

func whiskerOf(r Rate) whisker {
	low, high := value(r.Low), value(r.High)
	return whisker{bar{Start: percent(low, 1), Size: percent(high-low, 1)}, percent(r.share(), 1)}
}

const (
	chartDays = 63
	// chartColours is how many categories get a colour of their own.
	chartColours = 6
)

type charts struct {
	Days         []chartDay
	Legend       []bar
	MostFailures int
}

type chartDay struct {
	Tick, RateLabel, FailureLabel string
	InPeriod                      bool
	Rate                          *whisker
	Stack                         []bar
}

// chartsOf lays out each calendar day, including those with no runs.
func chartsOf(days []Day) *charts {
	if len(days) < 2 {
		return nil
	}
	first, _ := time.Parse(time.DateOnly, days[0].Day)
	last, _ := time.Parse(time.DateOnly, days[len(days)-1].Day)
	if earliest := last.AddDate(0, 0, 1-chartDays); first.Before(earliest) {
		first = earliest
	}
	c := &charts{MostFailures: 1}
	byDay := map[string]Day{}
	for _, d := range days {
		if d.Day >= first.Format(time.DateOnly) {
			byDay[d.Day] = d
			c.MostFailures = max(c.MostFailures, d.PassRate.Of-d.PassRate.Count)
		}
	}
	c.Legend = legendOf(byDay)
	inPeriod := false
	for at := first; !at.After(last); at = at.AddDate(0, 0, 1) {
		d, ok := byDay[at.Format(time.DateOnly)]
		inPeriod = inPeriod || d.InPeriod
		column := chartDay{InPeriod: inPeriod}
		if at.Weekday() == time.Monday || last.Sub(first) < 7*24*time.Hour {
			column.Tick = at.Format("2 Jan")
		}
		if ok {
			w := whiskerOf(d.PassRate)
			column.Rate, column.Stack = &w, c.stack(d)
			column.RateLabel = fmt.Sprintf("%s: %s passed, %s", d.Day, d.PassRate.counts(), d.PassRate.Text)
			column.FailureLabel = d.Day + ": " + cmp.Or(d.failureList(), "no failure")
		}
		c.Days = append(c.Days, column)
	}
	return c
}

const otherCategories = "other"

// legendOf gives colours to the commonest categories.
func legendOf(days map[string]Day) []bar {
	totals := map[string]int{}
	for _, d := range days {
		for _, f := range d.Failures {
			totals[f.Category] += f.Runs
		}
	}
	var legend []bar
	for i, category := range slices.SortedFunc(maps.Keys(totals), func(a, b string) int {
		return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b))
	}) {
		if i == chartColours {
			return append(legend, bar{Class: otherCategories, Label: otherCategories})
		}
		legend = append(legend, bar{Class: fmt.Sprintf("c%d", i), Label: category})
	}
	return legend
}

func (c *charts) stack(d Day) []bar {
	runs := make([]int, len(c.Legend))
	for _, f := range d.Failures {
		i := slices.IndexFunc(c.Legend, func(b bar) bool { return b.Label == f.Category || b.Label == otherCategories })
		runs[i] += f.Runs
	}
	return laidEndToEnd(c.Legend, runs, c.MostFailures)
}

func laidEndToEnd(kinds []bar, counts []int, whole int) []bar {
	var bars []bar
	before := 0
	for i, n := range counts {
		if n > 0 {
			bars = append(bars, bar{
				Class: kinds[i].Class, Label: fmt.Sprintf("%s: %d", kinds[i].Label, n),
				Start: percent(float64(before), float64(whole)), Size: percent(float64(n), float64(whole)),
			})
		}
		before += n
	}
	return bars
}

func funnelBars(f Funnel) []bar {
	kinds := []bar{
		{Class: "installed", Label: "installed"}, {Class: "lost4", Label: "lost at operators"}, {Class: "lost3", Label: "lost at bootstrap"},
		{Class: "lost2", Label: "lost at infrastructure"}, {Class: "lost1", Label: "lost at config"}, {Class: otherCategories, Label: "lost at an unknown stage"},
	}
	return laidEndToEnd(kinds, []int{f.Rate.Count, f.Operators, f.Bootstrap, f.Infrastructure, f.Config, f.UnknownStage}, f.Installs)
}

func spreadBars(s spread) []bar {
	bars := []bar{
		{Class: "p90", Label: "p90 " + duration(s.P90S), Size: percent(s.P90S, s.ScaleS)},
		{Class: "p50", Label: "p50 " + duration(s.P50S), Size: percent(s.P50S, s.ScaleS)},
	}
	if s.TimeoutS != nil {
		bars = append(bars, bar{Class: "limit", Label: "timeout " + duration(*s.TimeoutS), Start: percent(*s.TimeoutS, s.ScaleS)})
	}
	return bars
}

// A dot is one run's duration.
type dot struct {
	X, Y   float64
	Recent bool
}

// samplePlot puts the baseline's durations and then the week's on a scale from zero.
func samplePlot(s Slowdown) []dot {
	samples := slices.Concat(s.BaseS, s.RecentS)
	dots := make([]dot, len(samples))
	for i, seconds := range samples {
		dots[i] = dot{percent(float64(i)+0.5, float64(len(samples))), 100 - percent(seconds, slices.Max(samples)), i >= len(s.BaseS)}
	}
	return dots
}

// stripView is a test's latest results.
type stripView struct {
	Label   string
	Classes []string
}

func stripRuns(strip string) stripView {
	view := stripView{Label: fmt.Sprintf("Last %s: %d failed, %d passed on a retry",
		render.Plural(len(strip), "run"), strings.Count(strip, "F"), strings.Count(strip, "R"))}
	classes := map[rune]string{'P': "success", 'F': "failure", 'R': "retried"}
	for _, result := range strip {
		view.Classes = append(view.Classes, classes[result])
	}
	return view
}
