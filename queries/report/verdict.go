package report

import (
	"fmt"
	"strings"

	"github.com/flakehouse/flakehouse/internal/render"
)

// Verdict sums the week up in three lines that are safe to print: how it went,
// what it cost, and what changed. A week with no rated run gets fewer.
func (r *Report) Verdict() []string {
	switch {
	case r.Coverage.NewestWeek != "":
		return []string{
			fmt.Sprintf("No runs were read for %s.", r.Week),
			fmt.Sprintf("The lake's newest run is in %[1]s: try flakehouse report --week %[1]s.", r.Coverage.NewestWeek),
		}
	case r.Coverage.Runs == 0:
		return []string{fmt.Sprintf("No runs were read for %s. Runs with no date are reported by --week all.", r.Week)}
	case r.Totals.PassRate.Of == 0:
		return []string{fmt.Sprintf("None of the %s has a verdict that counts: each was aborted, unknown or a summary.", render.Plural(r.Coverage.Runs, "run"))}
	}
	return []string{r.passLine(), r.costLine(), r.changeLine()}
}

func (r *Report) passLine() string {
	t := r.Totals
	line := fmt.Sprintf("%d of %s passed: %s", t.PassRate.Count, render.Plural(t.PassRate.Of, "run"), t.PassRate.Text)
	comparison := map[string]string{"worse": "down from", "better": "up from", "steady": "in line with"}[t.Trend]
	switch {
	case !r.Coverage.HasBaseline:
		return line + ". There is no baseline to compare with."
	case comparison == "":
		return line + "."
	}
	return fmt.Sprintf("%s, %s %s in the %d days before.", line, comparison, t.BaselinePassRate.Text, r.Coverage.BaselineDays)
}

func (r *Report) costLine() string {
	t := r.Totals
	failed := t.PassRate.Of - t.PassRate.Count
	if failed == 0 {
		return "No run failed."
	}
	line := render.Plural(failed, "run") + " failed"
	if costs := costs(t.FailedHours, t.Retests, t.PullRequests); costs != nil {
		line += " (" + strings.Join(costs, ", ") + ")"
	}
	if len(r.Actions) == 0 {
		return line + "."
	}
	top := r.Actions[0]
	return fmt.Sprintf("%s. The costliest problem, in %s: %s.", line, render.Plural(top.Rate.Count, "run"), strings.TrimRight(render.Fit(top.Title, 100), "."))
}

func (r *Report) changeLine() string {
	trends := map[string]int{}
	for _, c := range r.Causes {
		trends[text(c.Trend)]++
	}
	// One test may have regressed, or be broken, in several jobs.
	regressed, broken, slower := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, g := range r.Regressions {
		regressed[g.subject()] = true
	}
	for _, b := range r.BrokenTests {
		broken[b.Class+"\x00"+b.Name] = true
	}
	for _, s := range r.Slowdowns {
		slower[s.Kind+"\x00"+s.Name+"\x00"+s.Detail] = true
	}
	found := counted(
		count{len(r.Outages), "outage"}, count{trends["new"], "new cause"}, count{trends["returned"], "returning cause"},
		count{trends["worse"], "worsening cause"}, count{len(regressed), "regression"}, count{len(broken), "broken test"},
		count{len(r.FlakyTests), "flaky test"}, count{len(slower), "slowdown"})
	switch {
	case found != nil:
		return "Found " + series(found) + "."
	case r.Coverage.HasBaseline:
		return "Found no outage, new cause, regression, broken or flaky test, or slowdown."
	}
	return "Found no outage and no broken or flaky test."
}

// sentence says how much of the week was seen.
func (c Coverage) sentence(results Results) string {
	parts := []string{render.Plural(c.Runs, "run") + " read"}
	var unrated []string
	for _, n := range []count{{results.Aborted, "aborted"}, {results.Unknown, "with no verdict"}, {c.SummaryRuns, "summing up other runs"}} {
		if n.n > 0 {
			unrated = append(unrated, fmt.Sprintf("%d %s", n.n, n.noun))
		}
	}
	if unrated != nil {
		parts[0] += " (not in rates: " + strings.Join(unrated, ", ") + ")"
	}
	parts = append(parts, fmt.Sprintf("%d unfinished", c.Unfinished), fmt.Sprintf("%d with an unreadable file", c.Unreadable))
	if c.Unfetched > 0 {
		parts = append(parts, fmt.Sprintf("%d that could not be fetched", c.Unfetched))
	}
	line := strings.Join(parts, ", ") + "."
	if c.NewestAgeHours != nil {
		line += fmt.Sprintf(" The newest started %s UTC, %s before the week's end.", moment(c.NewestRun), age(*c.NewestAgeHours))
	}
	return line
}
