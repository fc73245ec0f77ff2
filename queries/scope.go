package queries

import (
	"fmt"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/queries/internal/sqltext"
)

// Scope chooses the runs that statistics and named queries are about.
type Scope struct {
	Period   Period
	Job      string // a glob
	Release  string
	Platform string
	Branch   string
	// Narrow makes a bare table name in the SQL given to Query mean
	// period.NAME rather than the whole lake.
	Narrow bool
}

// String describes the scope in a few words.
func (s Scope) String() string {
	return strings.Join(append([]string{s.Period.String()}, s.Filters()...), ", ")
}

// Filters describes each filter that is set, as in "platform aws".
func (s Scope) Filters() []string {
	var filters []string
	for _, f := range [][2]string{{"job", s.Job}, {"release", s.Release}, {"platform", s.Platform}, {"branch", s.Branch}} {
		if f[1] != "" {
			filters = append(filters, f[0]+" "+f[1])
		}
	}
	return filters
}

// A window is a schema in which each table holds only some days of the lake.
// Naming one is how SQL tells the engine which files it can skip.
type window struct {
	schema   string
	days     Period
	filtered bool // by the scope's job, release, platform and branch
}

const periodSchema = "period"

func (s Scope) windows(baselineDays int) []window {
	return []window{
		{periodSchema, s.Period, true},
		{"history", s.Period.widened(baselineDays, 0), true},
		// An outage spans jobs and midnights, so it is found on a wider view.
		{"all_jobs", s.Period.widened(baselineDays+1, 1), false},
	}
}

// selectRows is the body of the view of a table in a window.
func (s Scope) selectRows(w window, table string) string {
	conditions := []string{"true"}
	if !w.days.isAll() {
		conditions[0] = fmt.Sprintf("day between %s and %s", dateLiteral(w.days.First), dateLiteral(w.days.Last))
	}
	switch {
	case !s.filters(w):
	case table == "runs":
		conditions = append(conditions, "is_selected(job, release, platform)")
		if s.Branch != "" {
			conditions = append(conditions, "branch = "+sqltext.Quote(s.Branch))
		}
	case table == "events":
		// With the bare column, DuckDB puts a filter on it before that on a message. See needsNoDays.
		conditions = append(conditions, "coalesce(run_id, '') in (select run_id from "+w.schema+".runs)")
	default:
		conditions = append(conditions, "run_id in (select run_id from "+w.schema+".runs)")
	}
	return "from main." + table + " where " + strings.Join(conditions, " and ")
}

func (s Scope) filters(w window) bool { return w.filtered && len(s.Filters()) > 0 }

// statements set the variables behind the macros of macros/scope.sql.
func (s Scope) statements() []string {
	first, last := "date '1000-01-01'", "date '9999-01-01'"
	if !s.Period.isAll() {
		first, last = dateLiteral(s.Period.First), dateLiteral(s.Period.Last)
	}
	return []string{
		setVariable("first_day", first),
		setVariable("last_day", last),
		setVariable("all_time", fmt.Sprint(s.Period.isAll())),
		setVariable("job_filter", textOrNull(s.Job)),
		setVariable("release_filter", textOrNull(s.Release)),
		setVariable("platform_filter", textOrNull(s.Platform)),
		setVariable("branch_filter", textOrNull(s.Branch)),
	}
}

func dateLiteral(day time.Time) string { return "date '" + day.Format(time.DateOnly) + "'" }

func textOrNull(text string) string {
	if text == "" {
		return "null::varchar"
	}
	return sqltext.Quote(text)
}
