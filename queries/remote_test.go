package queries

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
)

var dataFile = regexp.MustCompile(`data/(\w+)/day=([\w-]+)/`)

func TestARemoteLakeGivesOnlyTheFilesThatAreNeeded(t *testing.T) {
	server := storetest.S3(t)
	server.PutDir(laketest.New(t, smallRuns()...))
	db := open(t, server.URL)
	fetchedBy := func(sql string) string {
		server.TakeRequests()
		answer(t, db, sql)
		var files []string
		for _, request := range server.TakeRequests() {
			if parts := dataFile.FindStringSubmatch(request.Key); parts != nil {
				files = append(files, parts[1]+"/"+parts[2])
			}
		}
		slices.Sort(files)
		return strings.Join(files, " ")
	}
	for _, c := range [][2]string{
		{"describe events", ""},
		{"show tables", ""},
		{"select count(*) as events from period.tests", "tests/2026-12-07 tests/2026-12-13"},
		{"from history.tests", "tests/2026-12-01"},
		{"from job_rates", "runs/2026-12-01 runs/2026-12-07 runs/2026-12-13"},
	} {
		if got := fetchedBy(c[0]); got != c[1] {
			t.Errorf("%s fetched %q, want %q", c[0], got, c[1])
		}
	}
	library, err := Library("")
	must(t, err)
	for _, named := range library {
		s, err := db.check(t.Context(), named.SQL)
		must(t, err)
		p, err := db.plan(t.Context(), s.references)
		must(t, err)
		for d, days := range p.days {
			// Whether a cause is new needs the findings, and the runs, of all time.
			if d.name == "events" && named.Name != "search" || d.stored != nil && days.isAll() && d.name != "findings" && d.name != "runs" {
				t.Errorf("%s reads %s of %s", named.Name, d.name, days)
			}
		}
	}
}
