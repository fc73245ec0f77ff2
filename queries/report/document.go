package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/internal/render"
)

// A document is a report laid out for reading. Markdown and HTML both come
// from it, so they say the same; it holds plain text, which each escapes.
type document struct {
	Title, Subtitle, Note string
	Verdict               []string
	Coverage              string
	Figures               []figure
	Cards                 []card
	Days                  []Day
	Sections              []section
	// Flags give `flakehouse query` the same runs.
	Flags string
}

// A figure is a headline number.
type figure struct{ Label, Value, Detail string }

// A card is a thing to do.
type card struct {
	Title, Kind, Trend string
	Facts              []string
	Evidence, Place    string
	Advice, Owner      string
	Bug                *link
	Links              []link
}

type section struct {
	ID, Title, Intro string
	// Empty is said in place of a table with no rows. Without it, such a section is left out.
	Empty   string
	Columns []string
	Rows    [][]cell
	// Query and View name the SQL behind the table.
	Query, View string
	// Minor sections start folded.
	Minor bool
}

// A cell shows whichever of its parts are set.
type cell struct {
	Text    string
	Sub     string // a second, quieter line
	Badge   string
	Number  *float64 // sorts the column, and aligns it right
	Code    string   // a line of a log
	Rule    string   // a draft rule
	Links   []link
	Rate    *Rate
	Strip   string
	Grid    []GridRun
	Funnel  *Funnel
	Spread  *spread
	Samples *Slowdown
}

// A link without a URL is shown as text.
type link struct{ Text, URL string }

// spread places a span's durations on a scale shared by its table.
type spread struct {
	Durations
	ScaleS float64
}

func (r *Report) document() document {
	d := document{
		Title:    "CI report for " + r.Week,
		Subtitle: strings.Join(r.Filters, ", "),
		Note:     r.Note,
		Verdict:  r.Summary,
		Coverage: r.Coverage.sentence(r.Runs),
		Flags:    r.flags(),
	}
	if r.FirstDay != "" {
		d.Subtitle = strings.Join(append([]string{r.FirstDay + " to " + r.LastDay + " UTC"}, r.Filters...), ", ")
	}
	if r.Totals.PassRate.Of > 0 {
		d.Figures, d.Days, d.Sections = r.figures(), r.Days, r.sections()
	}
	if unread := r.unreadSection(); len(unread.Rows) > 0 {
		d.Sections = append(d.Sections, unread)
	}
	for _, a := range r.Actions {
		d.Cards = append(d.Cards, a.card())
	}
	return d
}

func (r *Report) flags() string {
	flags := "--week " + r.Week
	if r.FirstDay == "" {
		flags = "--week all"
	}
	for _, filter := range r.Filters {
		name, value, _ := strings.Cut(filter, " ")
		flags += " --" + name + " '" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return flags
}

func (r *Report) sections() []section {
	return slices.DeleteFunc([]section{
		r.changesSection(), r.causesSection(), r.funnelSection(), r.operatorsSection(), r.outagesSection(),
		r.regressionsSection(), r.brokenSection(), r.flakySection(), r.slowdownsSection(), r.unexplainedSection(),
		r.jobsSection(), r.watchSection(), r.informingBrokenSection(), r.informingFlakySection(), r.monitorsSection(),
		r.stagesSection(), r.weeksSection(), r.daysSection(),
	}, func(s section) bool { return len(s.Rows) == 0 && s.Empty == "" })
}

func (r *Report) figures() []figure {
	t := r.Totals
	var figures []figure
	for _, f := range []struct {
		label string
		rate  Rate
	}{{"Runs passed", t.PassRate}, {"Installs succeeded", t.InstallRate}, {"Failures explained", t.Explained}} {
		value, interval, enough := strings.Cut(f.rate.Text, " (")
		if enough {
			figures = append(figures, figure{f.label, value, f.rate.counts() + " (" + interval})
		} else if f.rate.Of > 0 {
			figures = append(figures, figure{f.label, f.rate.counts(), f.rate.Text})
		}
	}
	if t.AllHours > 0 {
		figures = append(figures, figure{"CI hours lost", hours(t.FailedHours), "of " + hours(t.AllHours)})
	}
	return figures
}

func (r Rate) counts() string { return fmt.Sprintf("%d of %d", r.Count, r.Of) }

func (r Rate) share() float64 { return float64(r.Count) / float64(max(r.Of, 1)) }

// kindAdvice is for the problems that no rule advises on.
var kindAdvice = map[string]string{
	"broken":     "Compare the last good revision with the first bad one, under Broken tests, and fix or revert.",
	"regression": "Find what was merged when the failures began, and fix or revert it.",
	"flaky":      "Fix the test or quarantine it: it both passes and fails with no change to blame.",
	"slowdown":   "Find what changed in this step before it reaches its timeout.",
	"outage":     "Find what these runs shared. They are left out of flakes and regressions.",
}

func (a Action) card() card {
	c := card{
		Title: a.Title, Kind: a.Kind, Trend: a.Trend, Evidence: a.Evidence, Place: render.Place(a.Artifact, a.Line),
		Advice: cmp.Or(a.Advice, kindAdvice[a.Kind]), Owner: a.Owner, Links: runLinks(a.Links...),
	}
	if a.Kind == "cause" {
		c.Kind = a.Category
	}
	if a.Bug != "" {
		c.Bug = &link{a.Bug, webAddress(a.Bug)}
	}
	c.Facts = append([]string{fmt.Sprintf("%s runs, %s", a.Rate.counts(), a.Rate.Text)}, costs(a.Hours, a.Retests, a.PullRequests)...)
	if where := a.Concentration; where != nil {
		c.Facts = append(c.Facts, fmt.Sprintf("mostly %s %s (%s runs there)", where.Dimension, where.Place, where.Rate.counts()))
	} else if a.Jobs > 0 {
		c.Facts = append(c.Facts, "in "+render.Plural(a.Jobs, "job"))
	}
	if a.OutageRuns > 0 && a.Kind != "outage" {
		c.Facts = append(c.Facts, fmt.Sprintf("%d during an outage", a.OutageRuns))
	}
	return c
}

func webAddress(address string) string {
	if render.IsWebAddress(address) {
		return address
	}
	return ""
}

// runLinks name a run with no page by its id, which `flakehouse explain` takes.
func runLinks(runs ...RunLink) []link {
	links := make([]link, len(runs))
	for i, run := range runs {
		if links[i] = (link{run.RunID, webAddress(run.URL)}); links[i].URL != "" && run.BuildID != "" {
			links[i].Text = run.BuildID
		}
	}
	return links
}

func number(n int) cell { return measure(float64(n), strconv.Itoa(n)) }

func measure(value float64, text string) cell { return cell{Text: text, Number: &value} }

func rate(r Rate) cell {
	if r.Of == 0 {
		return measure(-1, "")
	}
	c := measure(r.share(), r.Text)
	c.Sub, c.Rate = r.counts(), &r
	return c
}

func seconds(s *float64) cell {
	if s == nil {
		return measure(-1, "")
	}
	return measure(*s, duration(*s))
}

func rowsOf[T any](items []T, row func(T) []cell) [][]cell {
	rows := make([][]cell, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

// withoutBlankColumns drops a column, such as a baseline in a first week, that has nothing in any row.
func (s section) withoutBlankColumns() section {
	kept := s
	kept.Columns, kept.Rows = nil, make([][]cell, len(s.Rows))
	for i, name := range s.Columns {
		if !slices.ContainsFunc(s.Rows, func(row []cell) bool { return !row[i].isBlank() }) {
			continue
		}
		kept.Columns = append(kept.Columns, name)
		for n, row := range s.Rows {
			kept.Rows[n] = append(kept.Rows[n], row[i])
		}
	}
	return kept
}

func (c cell) isBlank() bool {
	return c.Text+c.Sub+c.Badge+c.Code+c.Rule+c.Strip == "" && len(c.Links)+len(c.Grid) == 0 &&
		c.Funnel == nil && c.Spread == nil && c.Samples == nil
}
