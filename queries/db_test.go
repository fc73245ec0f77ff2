package queries

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
)

func date(text string) time.Time {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		panic(err)
	}
	return day
}

func simpleRun(id, day, platform string, result table.Result) laketest.Run {
	run := table.Run{Job: "e2e-" + platform, BuildID: id, Platform: platform, Result: result}
	if day != "" {
		run.StartedAt = date(day).Add(time.Hour)
	}
	return laketest.Run{
		Rows:   &table.Rows{Run: run, Tests: []table.Test{{Name: "a", TestID: "a", Kind: table.CaseTest, Status: table.Passed}}},
		Events: []table.Event{{Message: "run " + id}},
	}
}

// smallRuns are two in 2026-W50, one in its baseline, an older one and one with no date.
func smallRuns() []laketest.Run {
	return []laketest.Run{
		simpleRun("1", "2026-09-01", "aws", table.Success),
		simpleRun("2", "2026-12-01", "aws", table.Success),
		simpleRun("3", "2026-12-07", "aws", table.Failure),
		simpleRun("4", "2026-12-13", "gcp", table.Success),
		simpleRun("5", "", "gcp", table.Unknown),
	}
}

func open(t testing.TB, location string) *DB {
	t.Helper()
	db, err := Open(t.Context(), location, Options{CacheDir: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t testing.TB, db *DB, q Query, format Format) string {
	t.Helper()
	rows, err := db.Run(t.Context(), q)
	if err != nil {
		t.Fatalf("%s\n%v", q.SQL, err)
	}
	var out strings.Builder
	must(t, rows.Write(&out, format, 0))
	return out.String()
}

// answer returns a query's rows as CSV with no header, on one line.
func answer(t testing.TB, db *DB, sql string) string {
	t.Helper()
	_, rows, _ := strings.Cut(output(t, db, Query{SQL: sql}, CSV), "\n")
	return strings.ReplaceAll(strings.TrimSpace(rows), "\n", " ")
}

func expectAnswers(t *testing.T, db *DB, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := answer(t, db, c[0]); got != c[1] {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestAMistypedMacroGetsASuggestion(t *testing.T) {
	_, err := open(t, laketest.New(t)).Query(t.Context(), "select wilson_lo(1, 2)", nil)
	if err == nil || !strings.Contains(err.Error(), `"wilson_low"`) {
		t.Errorf("got %v", err)
	}
}

func TestEachMacroBringsThoseThatItCalls(t *testing.T) {
	db := open(t, laketest.New(t))
	for _, m := range macros() {
		session, err := db.Session(t.Context())
		must(t, err)
		must(t, session.defineMacrosIn(t.Context(), strings.ToUpper(m.name)))
		if !session.hasMacro[m.name] {
			t.Errorf("%s was not defined", m.name)
		}
		must(t, session.Close())
	}
}

func TestWindowsChooseDaysAndBareTablesStayWhole(t *testing.T) {
	db := open(t, laketest.New(t, smallRuns()...))
	if got := db.Scope().String(); got != "2026-W50" {
		t.Errorf("the default scope is %s", got)
	}
	expectAnswers(t, db, [][2]string{
		{"select count(*) from period.tests", "2"},
		{"select count(*) from history.tests", "3"},
		{"select count(*) from tests", "5"},
		{"select count(*) from period.tests", "2"},
		{"select count(*) from period.events", "2"},
		{"select count(*) from history.events", "3"},
		{"select count(*) from period.events", "2"},
		{`select count(*) from period.events, (from "EVENTS")`, "10"},
		{"select count(*) from history.events", "3"},
		{"select count(*) from 'runs'", "5"},
		{"with runs as (select 1) select count(*) from runs", "1"},
	})

	must(t, db.SetScope(t.Context(), Scope{Period: WeekOf(date("2026-12-09")), Job: "*-aws", Narrow: true}))
	expectAnswers(t, db, [][2]string{
		{"select message from events", "run 3"},
		{"select count(*) from rated_runs", "2"},
		{"select count(*) from all_jobs.runs", "3"},
		{"select count(*) from main.events", "5"},
		{"pivot runs on result using count(*) group by job", "e2e-aws,1"},
	})
	if got := output(t, db, Query{SQL: "select count(*) as n from runs", WholeTables: true}, JSONL); got != "{\"n\":5}\n" {
		t.Errorf("a named query's bare table has %s", got)
	}

	must(t, db.SetScope(t.Context(), Scope{Platform: "gcp"}))
	expectAnswers(t, db, [][2]string{{"select build_id from period.runs order by 1", "4 5"}})
}

func TestCatalogDescribesEverythingAndLeavesRowsWhole(t *testing.T) {
	db := open(t, laketest.New(t, smallRuns()...))
	expectAnswers(t, db, [][2]string{
		{"select count(*) from pods", "0"},
		{"select column_type from (describe crashes) where column_name = 'ts'", "TIMESTAMP WITH TIME ZONE"},
		{"select count(*) from (describe events)", "10"},
		{"select count(*) from events", "5"},
		{"select count(*) from (show tables) where name in ('runs', 'causes', 'flaky_tests')", "3"},
		{"select comment from duckdb_columns() where schema_name = 'main' and table_name = 'runs' and column_name = 'payload'", "Release payload tag."},
		{"select count(*) from duckdb_views() where not internal and schema_name = 'main' and comment is null", "0"},
		{"select count(*) from rated_runs", "3"},
	})
}

func TestOlderFilesGiveNullForNewColumns(t *testing.T) {
	db := open(t, laketest.New(t, smallRuns()...))
	files, err := db.fetch(t.Context(), "runs", Period{})
	must(t, err)
	newer := &table.Table{Columns: []table.Column{{Name: "job", SQLType: "VARCHAR"}, {Name: "added_later", SQLType: "VARCHAR[]"}}}
	expectAnswers(t, db, [][2]string{{"select count(job), count(added_later) from (" + selectStored(newer, files) + ")", "5,0"}})
}

func TestOddFolderNames(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's ci [old] x=1")
	laketest.Add(t, dir, smallRuns()...)
	expectAnswers(t, open(t, dir), [][2]string{{"select count(*) from runs", "5"}})
}

func filesUnder(t *testing.T, dir string) string {
	var all strings.Builder
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all.WriteString(path + string(data))
		return err
	}))
	return all.String()
}

func TestOnlyQueriesRun(t *testing.T) {
	dir := laketest.New(t, smallRuns()...)
	db, before := open(t, dir), filesUnder(t, dir)
	write := "copy (select 1) to '" + filepath.Join(dir, "copied.csv") + "'"
	for _, sql := range []string{
		write, write + "; select 1", "select 1; " + write, "explain analyze " + write, "explain (analyze) " + write,
		"pivot runs on result; " + write, strings.Replace(write, "select 1", "pivot runs on result", 1),
		"export database '" + dir + "'", "attach '" + filepath.Join(dir, "x.db") + "'", "create table t as select 1", "drop view runs",
		"set threads = 1", "set variable min_runs = 1", "install httpfs", "call enable_logging()", "from enable_logging()",
		"from query('from runs')", "", "-- nothing",
	} {
		if _, err := db.Query(t.Context(), sql, nil); !errors.Is(err, ErrNotAQuery) {
			t.Errorf("%s: got %v", sql, err)
		}
	}
	if filesUnder(t, dir) != before {
		t.Error("the lake changed")
	}

	outside := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(outside, []byte("private"), 0o600))
	if _, err := db.Query(t.Context(), "from read_text('"+outside+"')", nil); err == nil || !strings.Contains(err.Error(), "Permission") {
		t.Errorf("reading a file outside the lake: %v", err)
	}
	expectAnswers(t, db, [][2]string{
		{"select ';' as a; -- done; really", ";"},
		{"-- by result; a pivot\npivot runs on result using count(*) filter (job <> ';') group by platform order by platform;", "aws,1,2,0 gcp,0,1,1"},
		{"select count(*) from (pivot runs on result using count(*) group by platform)", "2"},
		{"select current_setting('autoload_known_extensions'), current_setting('TimeZone')", "false,UTC"},
	})
	for _, sql := range []string{"explain from runs", "explain analyze from runs", "explain (format json) from runs", "explain pivot runs on result in ('success')"} {
		if plan := output(t, db, Query{SQL: sql}, Table); !strings.Contains(strings.ToUpper(plan), "PARQUET") {
			t.Errorf("%s: %s", sql, plan)
		}
	}
}

func TestMistakesSayWhere(t *testing.T) {
	db := open(t, laketest.New(t, smallRuns()...))
	for sql, want := range map[string][]string{
		"select job,\nfrom runs wher job = 1":     {"syntax error", "LINE 2: from runs wher job", "^"},
		"select jb from runs":                     {`"jb" not found`, `"job"`, "LINE 1: select jb", "^"},
		"from runz":                               {"runz does not exist", "The tables are runs, artifacts", "^"},
		"select 'open":                            {"unterminated"},
		"explain pivot runs on result":            {"list its columns"},
		"pivot runs on result using sum(nothing)": {`"nothing" not found`},
		"select $x":                               {"no value was given for $x"},
		"from period.flaky_tests":                 {"name it alone"},
	} {
		_, err := db.Query(t.Context(), sql, nil)
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %v, want %q in it", sql, err, part)
			}
		}
		expectAnswers(t, db, [][2]string{{"select count(*) from runs", "5"}})
	}
}

func TestCancelStopsOnlyTheQuery(t *testing.T) {
	db := open(t, laketest.New(t, smallRuns()...))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := db.Query(ctx, "select sum(hash(range)) from range(1_000_000_000_000)", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	expectAnswers(t, db, [][2]string{{"select count(*) from runs", "5"}})
}

func TestEveryViewRuns(t *testing.T) {
	for _, runs := range [][]laketest.Run{nil, smallRuns()} {
		db := open(t, laketest.New(t, runs...))
		for _, d := range definitions() {
			if _, err := Select[struct{}](t.Context(), db, "from "+d.name, nil); err != nil {
				t.Errorf("%s: %v", d.name, err)
			}
		}
	}
}

func TestACTEHidesTheRelationOfItsName(t *testing.T) {
	db := open(t, laketest.New(t, smallRuns()...))
	expectAnswers(t, db, [][2]string{{"with Incidents as (select 7), b as (from incidents) from b", "7"}})
	if len(db.attached.exists) > 0 {
		t.Errorf("it created %v", db.attached.exists)
	}
	for _, sql := range []string{
		"with runs as (from runs) select count(*) from runs",
		"with runs as (select 1) select count(*) from main.runs",
		"with a as (from runs), runs as (from a) select count(*) from runs",
		"select count(*) from (with runs as (select 1) from runs), runs",
		"select count(*) from (from (with runs as (select 1) from runs where false) union all select 1 from runs)",
	} {
		expectAnswers(t, session(t, db), [][2]string{{sql, answer(t, db, "select count(*) from runs")}})
	}
}

func TestSelectAllGivesTheRowsOfSelect(t *testing.T) {
	type row struct{ N int }
	db := open(t, laketest.New(t, smallRuns()...))
	scope := Scope{Platform: "aws", Narrow: true}
	together, alone := session(t, db), session(t, db)
	must(t, together.SetScope(t.Context(), scope))
	must(t, alone.SetScope(t.Context(), scope))

	var unused []row
	for want, bad := range map[string]Selection{
		"odd: Into is []queries.row": {"odd", "select 1 as n", unused},
		"odd: the query lacks":       {"odd", "select 1 as m", &unused},
		"odd: Invalid Input Error":   {"odd", "select error('no') as n from rated_runs", &unused},
		"odd: only one read-only":    {"odd", "drop view runs", &unused},
	} {
		err := together.SelectAll(t.Context(), Selection{"fine", "select 1 as n", new([]row)}, bad)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	var selections []Selection
	for _, name := range append(Views(), "tests") {
		selections = append(selections, Selection{name, "select count(*) as n from " + name, new([]row)})
	}
	for _, patience := range []time.Duration{time.Millisecond, 30 * time.Millisecond, 100 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		_ = together.SelectAll(ctx, selections...) // wherever it stops, the session must go on
		cancel()
	}
	must(t, together.SelectAll(t.Context(), selections...))
	for _, s := range selections {
		want, err := Select[row](t.Context(), alone, s.SQL, nil)
		must(t, err)
		if got := *s.Into.(*[]row); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", s.Name, got, want)
		}
	}
}
