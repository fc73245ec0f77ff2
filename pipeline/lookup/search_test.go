package lookup

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/queries"
)

// operator is a node of DuckDB's profile of a query.
type operator struct {
	Children []operator
	Info     struct {
		Files   string `json:"Filename(s)"`
		Filters json.RawMessage
		// FromJoins are those that a join hands down while the query runs.
		FromJoins json.RawMessage `json:"Dynamic Filters"`
	} `json:"extra_info"`
}

func (o operator) filtersOnEvents() (filters string) {
	if strings.Contains(o.Info.Files, "/events/") {
		return string(o.Info.Filters) + string(o.Info.FromJoins)
	}
	for _, child := range o.Children {
		filters += child.filtersOnEvents()
	}
	return filters
}

func profileOf(t *testing.T, location string, scope queries.Scope, q queries.Query) (root operator) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := queries.Open(t.Context(), location, queries.Options{})
	must(err)
	defer db.Close()
	must(db.SetScope(t.Context(), scope))
	q.SQL = "explain (analyze, format json)\n" + q.SQL
	rows, err := db.Run(t.Context(), q)
	must(err)
	var out strings.Builder
	must(rows.Write(&out, queries.JSONL, 0))
	var row struct {
		Profile string `json:"explain_value"`
	}
	must(json.Unmarshal([]byte(out.String()), &row))
	must(json.Unmarshal([]byte(row.Profile), &root))
	return root
}

// Behind a filter on another column, DuckDB tests the message of each row and not each distinct one.
func TestASearchOfSomeRunsScansEventsByTheirMessageAlone(t *testing.T) {
	monday := time.Date(2026, time.December, 7, 0, 0, 0, 0, time.UTC)
	// Events must outnumber runs, as they do in a real lake, or the joins turn round.
	events := slices.Repeat([]table.Event{{Message: "connection refused"}, {Message: "retrying"}}, 1000)
	var runs []laketest.Run
	for i, platform := range []string{"aws", "gcp", "aws", "gcp", "aws"} {
		run := table.Run{Job: "e2e-" + platform, BuildID: strconv.Itoa(i), Platform: platform, Result: table.Failure, StartedAt: monday.AddDate(0, 0, 3*i-3)}
		runs = append(runs, laketest.Run{Rows: &table.Rows{Run: run}, Events: events})
	}
	location, week := laketest.New(t, runs...), queries.WeekOf(monday)
	for _, scope := range []queries.Scope{{}, {Period: week}, {Platform: "aws"}, {Period: week, Job: "*-gcp"}} {
		filters := profileOf(t, location, scope, SearchQuery("connection refused", "")).filtersOnEvents()
		if !strings.Contains(filters, "contains(message") || regexp.MustCompile(`run_id|day`).MatchString(filters) {
			t.Errorf("%s: events are filtered by %s", scope, filters)
		}
	}
}
