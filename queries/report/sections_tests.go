package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

func (r *Report) regressionsSection() section {
	s := regressionTable(withoutEchoes(r.Regressions, r.Regressions))
	s.ID, s.Title, s.Empty = "regressions", "Regressions", r.orNoBaseline("No job or test fails significantly more than in the baseline.")
	s.Intro = "Failure rates on merged code that rose by more than chance allows, given everything that ran."
	return s
}

func (r *Report) watchSection() section {
	s := regressionTable(withoutEchoes(r.Watch, slices.Concat(r.Regressions, r.Watch)))
	s.ID, s.Title, s.Minor = "watch", "Watch list", true
	s.Intro = "Near misses. Some of these are chance."
	return s
}

// withoutEchoes drops a pooled test all of whose failures are in a job that is listed for it.
func withoutEchoes(regressions, listed []Regression) []Regression {
	inOneJob := map[string]int{}
	for _, g := range listed {
		if g.Job != nil && g.Test != nil {
			inOneJob[*g.Test] = max(inOneJob[*g.Test], g.Rate.Count)
		}
	}
	kept, _ := split(regressions, func(g Regression) bool { return g.Job != nil || inOneJob[text(g.Test)] != g.Rate.Count })
	return kept
}

func regressionTable(regressions []Regression) section {
	return section{
		Query: "regressions", View: "regressions",
		Columns: []string{"What", "Owner", "Fails this week", "Baseline", "p"},
		Rows: rowsOf(regressions, func(g Regression) []cell {
			what := cell{Text: g.subject(), Sub: "in " + text(g.Job)}
			switch {
			case g.Test == nil:
				what.Sub = "the whole job"
			case g.Job == nil:
				what.Sub = "over all jobs of " + g.Release
			}
			if !g.Blocking {
				what.Badge = "informing"
			}
			return []cell{what, {Text: g.Owner}, rate(g.Rate), rate(g.Baseline), measure(g.P, strconv.FormatFloat(g.P, 'g', 2, 64))}
		}),
	}
}

func (r *Report) brokenSection() section {
	s := brokenTable(r.BrokenTests)
	s.ID, s.Title, s.Empty = "broken", "Broken tests", "No test is broken."
	s.Intro = "Tests that failed their last runs in a job, on merged code. These are not flaky."
	return s
}

func (r *Report) informingBrokenSection() section {
	s := brokenTable(r.Informing.BrokenTests)
	s.ID, s.Title, s.Minor = "informing-broken", "Broken informing tests", true
	s.Intro = "Their failures do not fail a job."
	return s
}

func brokenTable(tests []BrokenTest) section {
	return section{
		Query: "broken_tests", View: "broken_tests",
		Columns: []string{"Test", "Owner", "In a row", "Fails this week", "First bad run", "Last good revision"},
		Rows: rowsOf(tests, func(t BrokenTest) []cell {
			good := cell{Text: cmp.Or(t.LastGoodRevision, "unknown"), Sub: moment(t.LastGoodAt)}
			if t.LastGoodAt.IsZero() {
				good.Text = "no pass seen"
			}
			return []cell{
				{Text: t.Name, Sub: "in " + t.Job, Code: t.Message, Strip: t.Strip}, {Text: t.Owner}, number(t.Streak), rate(t.Rate),
				{Links: runLinks(t.FirstBadRun), Sub: moment(t.FirstBadAt)}, good,
			}
		}),
	}
}

func (r *Report) flakySection() section {
	s := flakyTable(r.FlakyTests)
	s.ID, s.Title, s.Empty = "flaky", "Flaky tests", "No test flaked."
	s.Intro = "Retry: failed and passed within a run. Retest: failed and passed on one revision. " +
		"Intermittent: isolated failures on merged code. The kinds overlap and are not added up."
	return s
}

func (r *Report) informingFlakySection() section {
	s := flakyTable(r.Informing.FlakyTests)
	s.ID, s.Title, s.Minor = "informing-flaky", "Flaky informing tests", true
	s.Intro = "Their failures do not fail a job."
	return s
}

func flakyTable(tests []FlakyTest) section {
	kind := func(r Rate) cell {
		if r.Count == 0 {
			return measure(0, "")
		}
		return rate(r)
	}
	return section{
		Query: "flaky_tests", View: "flakes",
		Columns: []string{"Test", "Owner", "Retry", "Retest", "Intermittent", "Latest runs"},
		Rows: rowsOf(tests, func(t FlakyTest) []cell {
			test := cell{Text: t.Name, Code: t.Message, Strip: t.Strip}
			if t.Jobs > 1 {
				test.Sub = fmt.Sprintf("in %d jobs, most in %s", t.Jobs, t.WorstJob)
			} else if t.WorstJob != "" {
				test.Sub = "in " + t.WorstJob
			}
			return []cell{test, {Text: t.Owner}, kind(t.Retry), kind(t.Retest), kind(t.Intermittent), {Links: runLinks(t.Links...)}}
		}),
	}
}

func (r *Report) monitorsSection() section {
	return section{
		ID: "monitors", Title: "Monitors that changed", Query: "monitors", View: "monitor_changes", Minor: true,
		Intro:   "Monitors report a flake by design, so only a change in how often is listed.",
		Columns: []string{"Monitor", "Trend", "Owner", "This week", "Baseline"},
		Rows: rowsOf(r.Monitors, func(m Monitor) []cell {
			return []cell{{Text: m.Name}, {Badge: m.Direction}, {Text: m.Owner}, rate(m.Rate), rate(m.Baseline)}
		}),
	}
}
