package report

import (
	"fmt"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/queries"
	"github.com/flakehouse/flakehouse/queries/internal/history"
)

func TestWhatMakesAnOutage(t *testing.T) {
	quota := func(r *history.Run) { r.FailInstall("quota", table.CategoryQuota) }
	half := func(r *history.Run) { r.FailTests("a", "b") }
	// Each letter is a run in the job of that name: a capital one fails, and a dot is no run.
	for name, c := range map[string]struct {
		runs  string
		apart time.Duration
		fail  func(*history.Run)
		want  []int
	}{
		"half the tests, however few of the runs": {"AddBddCdd", time.Hour, half, []int{3}},
		"two jobs":                      {"ABAB", time.Hour, half, nil},
		"four hours apart":              {"ABC", 4 * time.Hour, half, nil},
		"twice":                         {"ABC....ABCD", time.Hour, half, []int{3, 4}},
		"one pull request":              {"ABC", time.Hour, func(r *history.Run) { half(r.OnPR(1, "a")) }, nil},
		"a cause in most runs":          {"ddABdCdd", time.Minute, quota, []int{3}},
		"a cause in half the runs":      {"AdBddC", time.Minute, quota, nil},
		"dense hours of a common cause": {"AdddddBdddddABCABCAdddddddCdddddB", 30 * time.Minute, quota, []int{7}},
		"no evidence":                   {"ABC", time.Hour, func(r *history.Run) { r.Fail(table.Finding{CauseID: "x", Basis: table.BasisMissing}) }, nil},
		"a test that came and went":     {"abcABCabc", time.Hour, func(r *history.Run) { r.FailTests("a") }, []int{3}},
		"a test that keeps failing":     {"ABC.....ABC.....ABC", time.Hour, func(r *history.Run) { r.FailTests("a") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var runs []*history.Run
			for i, letter := range c.runs {
				if letter == '.' {
					continue
				}
				run := history.NewRun(fmt.Sprintf("%c", letter|0x20), history.Monday.Add(time.Duration(i)*c.apart), "a", "b", "c", "d")
				if runs = append(runs, run); letter < 'a' {
					c.fail(run)
				}
			}
			outages, err := queries.Collect[Outage](t.Context(), open(t, runs), "from outages order by started_at", nil)
			must(t, err)
			var sizes []int
			for _, o := range outages {
				sizes = append(sizes, o.Runs)
			}
			expect(t, "runs in each outage", sizes, c.want)
		})
	}
}
