// Package report builds the weekly report from the statistics views, and
// writes it as JSON, Markdown or one self-contained HTML page. The same lake
// and week give the same bytes.
package report

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/flakehouse/flakehouse/queries"
)

//go:embed sql/*.sql
var sqlFiles embed.FS

// Options choose what a report is about.
type Options struct {
	// Week is as DB.Week reads it; the default is the last whole week.
	Week string
	// Job is a glob.
	Job, Release, Platform, Branch string
	// Note is shown under the title, as in "Synthetic data".
	Note string
	// ServeURL is the address of a "flakehouse serve" on the same lake, into which HTML and Markdown link.
	ServeURL string
	// Changes, if set, gives incidents their suspects.
	Changes *Changes
}

// Format is a form of the report.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	HTML     Format = "html"
	JSON     Format = "json"
)

// Formats lists every Format.
func Formats() []Format { return []Format{Markdown, HTML, JSON} }

// Build computes a report. It leaves the scope of db as it found it.
func Build(ctx context.Context, db *queries.DB, options Options) (_ *Report, err error) {
	period, err := db.Week(cmp.Or(options.Week, "last"))
	if err != nil {
		return nil, err
	}
	scope := queries.Scope{Period: period, Job: options.Job, Release: options.Release, Platform: options.Platform, Branch: options.Branch}
	previous := db.Scope()
	if err := db.SetScope(ctx, scope); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.SetScope(ctx, previous)) }()

	r := &Report{Week: period.String(), Filters: scope.Filters(), Note: options.Note, serveURL: options.ServeURL, minFailures: db.Thresholds().MinFailures}
	if period != (queries.Period{}) {
		r.FirstDay, r.LastDay = period.First.Format(time.DateOnly), period.Last.Format(time.DateOnly)
	}
	if err := r.load(ctx, db); err != nil {
		return nil, err
	}
	notes, triaged, err := loadTriage(ctx, db, options.Changes)
	if err != nil {
		return nil, err
	}
	r.Notes = notes
	for i := range r.Incidents {
		r.Incidents[i].Triage = triaged[r.Incidents[i].ID]
	}
	r.Coverage.complete(db)
	for i := range r.Unexplained {
		r.Unexplained[i].DraftRule = DraftRule(r.Unexplained[i])
	}
	r.Summary = r.Verdict()
	return r, nil
}

func (r *Report) load(ctx context.Context, db *queries.DB) error {
	var (
		results     []Results
		coverage    []Coverage
		totals      []Totals
		flaky       []FlakyTest
		broken      []BrokenTest
		regressions []Regression
	)
	into := func(name string, rows any) queries.Selection {
		return queries.Selection{Name: name, SQL: sqlOf(name), Into: rows}
	}
	err := db.SelectAll(ctx,
		into("results", &results), into("coverage", &coverage), into("totals", &totals),
		into("incidents", &r.Incidents), into("actions", &r.Actions), into("causes", &r.Causes),
		into("flaky_tests", &flaky), into("broken_tests", &broken), into("regressions", &regressions),
		into("mostly_failing_tests", &r.MostlyFailingTests), into("habitual_flakes", &r.HabitualFlakes),
		into("payloads", &r.Payloads), into("blank_runs", &r.BlankRuns), into("slowdowns", &r.Slowdowns),
		into("outages", &r.Outages), into("monitors", &r.Monitors),
		into("install_funnel", &r.InstallFunnel), into("blocking_operators", &r.BlockingOperators), into("stages", &r.Stages),
		into("unexplained", &r.Unexplained), into("unread_files", &r.UnreadFiles),
		into("jobs", &r.Jobs), into("weeks", &r.Weeks), into("days", &r.Days))
	if err != nil {
		return fmt.Errorf("building the report: %w", err)
	}
	r.Runs, r.Coverage, r.Totals = first(results), first(coverage), first(totals)
	r.FlakyTests, r.Informing.FlakyTests = split(flaky, func(t FlakyTest) bool { return t.Blocking })
	r.BrokenTests, r.Informing.BrokenTests = split(broken, func(t BrokenTest) bool { return t.Blocking })
	r.Regressions, r.Watch = split(regressions, func(g Regression) bool { return g.Verdict == "regression" })
	return nil
}

func first[T any](rows []T) (row T) {
	if len(rows) > 0 {
		return rows[0]
	}
	return row
}

func sqlOf(name string) string {
	text, err := sqlFiles.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err) // a mistyped name in this package
	}
	return string(text)
}

// sqlWhere is the statement for a table that shows only some rows of a file of sql/.
func sqlWhere(name, condition string) string {
	return "from (\n" + sqlOf(name) + ")\nwhere " + condition + "\n"
}

// split never returns nil, so that JSON has [] for an empty list.
func split[T any](items []T, test func(T) bool) (yes, no []T) {
	yes, no = []T{}, []T{}
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// complete adds what the tables do not hold.
func (c *Coverage) complete(db *queries.DB) {
	c.Unfinished, c.Unfetched = db.Pending()
	c.BaselineDays = db.Thresholds().BaselineDays
	c.HasBaseline = c.BaselineRuns >= db.Thresholds().MinRuns
	period := db.Scope().Period
	if !c.NewestRun.IsZero() && period != (queries.Period{}) {
		age := math.Round(10*period.Last.AddDate(0, 0, 1).Sub(c.NewestRun).Hours()) / 10
		c.NewestAgeHours = &age
	}
	if days, ok := db.Extent(); ok && c.UnfilteredRuns == 0 && queries.WeekOf(days.Last) != period {
		c.NewestWeek = queries.WeekOf(days.Last).String()
	}
}

// Write writes the report in one of the Formats.
func (r *Report) Write(w io.Writer, format Format) error {
	switch format {
	case Markdown:
		return writeMarkdown(w, r.document())
	case HTML:
		return writeHTML(w, r.document())
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r)
	}
	return fmt.Errorf("unknown report format %q; choose from %v", format, Formats())
}
