package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/queries"
	"github.com/flakehouse/flakehouse/queries/internal/history"
)

func TestSession(t *testing.T) {
	runs := []*history.Run{history.NewRun("now", history.Monday, "a b"), history.NewRun("before", history.Monday.Add(-20*history.Day))}
	db, err := queries.Open(t.Context(), laketest.New(t, history.ForLake(runs)...), queries.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	library, err := queries.Library("")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	s := newSession(db, Options{Library: library, Format: queries.CSV}, &out, func() int { return 100 })

	var remembered []string
	for _, step := range [][2]string{
		{".timer off", ""},
		{"select job -- a comment; not an end", ""},
		{"from runs order by 1; select", "job\nbefore\nnow\n(2 rows)\n"},
		{"1 as n;", "n\n1\n(1 row)\n"},
		{"selec 1;", "syntax error"},
		{"drop view runs;", "only one read-only statement"},
		{".tables", "flaky_tests"},
		{".schema runs", "Release payload tag."},
		{`test-history test="a b"`, "a b,now,0,0,1"},
		{".show outages", "-- One row for each outage"},
		{".maxrows 1", ""},
		{"from runs;", "(the first 1 rows"},
		{".week 2026-W50", "Tables and statistics are about 2026-W50."},
		{"select job from runs;", "job\nnow\n(1 row, 2026-W50)\n"},
		{".nope", "no command .nope"},
	} {
		out.Reset()
		s.feed(t.Context(), step[0], func(entry string) { remembered = append(remembered, entry) })
		if got := out.String(); !strings.Contains(got, step[1]) || step[1] == "" && got != "" {
			t.Errorf("%s\ngot  %q\nwant %q", step[0], got, step[1])
		}
	}
	if remembered[1] != "select job from runs order by 1;" {
		t.Errorf("the history has %q", remembered[1])
	}

	words, err := s.vocabulary(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string][]string{
		".sc":                  {".schema"},
		"can-":                 {"can-we-ship"},
		"select é from kube":   {"kube_events"},
		"from period.kube":     {"kube_events"},
		"select r.failed_st":   {"failed_stage", "failed_step"},
		"select 1+wilson_high": {"wilson_high"},
	} {
		head, got, _ := words.complete(line, len([]rune(line)))
		if !slices.Equal(got, want) || !strings.HasPrefix(head+got[0], line) {
			t.Errorf("%q completes to %q + %q", line, head, got)
		}
	}
}
