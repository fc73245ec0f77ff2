package queries

import (
	"math"
	"strconv"
	"testing"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
)

func expectNear(t *testing.T, db *DB, sql string, want float64) {
	t.Helper()
	got, err := strconv.ParseFloat(answer(t, db, sql), 64)
	must(t, err)
	if math.Abs(got-want) > 1e-6*math.Abs(want)+1e-300 && (want != 0 || got > 1e-15) {
		t.Errorf("%s = %v, want %v", sql, got, want)
	}
}

// The expected values in this file are from SciPy 1.18: fisher_exact,
// binomtest's Wilson interval, norm.sf, false_discovery_control and mannwhitneyu.
func TestFormulasAgainstSciPy(t *testing.T) {
	db := open(t, laketest.New(t))
	for expression, want := range map[string]float64{
		"fisher_greater(3, 20, 2, 200)":         0.0057696833228217635,
		"fisher_greater(3, 20, 8, 200)":         0.06628428875519311,
		"fisher_greater(1, 1, 0, 100)":          0.009900990099009901,
		"fisher_greater(7, 7, 0, 28)":           1.4870949896795608e-07,
		"fisher_greater(5, 50, 40, 200)":        0.9739102508499005,
		"fisher_greater(520, 2000, 1800, 8000)": 0.0005610419976509714,
		"fisher_greater(40, 40, 0, 400)":        9.280152312708609e-58,
		"fisher_greater(0, 0, 0, 0)":            1,
		"fisher_greater(3, 5, 0, 0)":            1,

		"wilson_low(3, 20)":      0.05236874589621662,
		"wilson_high(3, 20)":     0.3604188647407569,
		"wilson_low(0, 10)":      0,
		"wilson_high(0, 10)":     0.27753279986288926,
		"wilson_low(10, 10)":     0.7224672001371109,
		"wilson_high(10, 10)":    1,
		"wilson_high(520, 2000)": 0.2796708066116732,

		"normal_tail(-1.5)": 0.9331927987311419,
		"normal_tail(0)":    0.5,
		"normal_tail(1.96)": 0.024997895148220435,
		"normal_tail(6)":    9.865876450376946e-10,

		"benjamini_hochberg([0.205, 0.001, 0.008, 0.039, 0.041, 0.042, 0.06, 0.074], 8, 0.05)": 0.008,
		"benjamini_hochberg([0.02, 0.03, 0.035, 0.9], 4, 0.05)":                                0.035,
		"benjamini_hochberg([0.001, 0.008], 30, 0.05)":                                         0.001,
		"benjamini_hochberg([0.04], 2, 0.05)":                                                  -1,
	} {
		expectNear(t, db, "select "+expression, want)
	}
	expectAnswers(t, db, [][2]string{
		{"select wilson_low(0, 0) is null, fisher_greater(null, 5, 1, 5) is null, percent(1, 0) is null", "true,true,true"},
		{"select rate_text(3, 20), rate_text(1, 4), rate_text(0, 0)", "15% (5-36),too few to tell,too few to tell"},
		{"select percent_text(1, 500), percent_text(499, 500), percent_text(0, 500)", "<1%,>99%,0%"},
		{"select is_much_worse(3, 20, 10, 100), is_much_worse(2, 4, 0, 100), is_much_worse(3, 20, 11, 100)", "true,false,false"},
		{"select duration_text(59.4), duration_text(725), duration_text(5400)", "59s,12m 05s,1h 30m"},
	})
}

func TestRankTestAgainstSciPy(t *testing.T) {
	var runs []laketest.Run
	timed := func(name, day string, seconds ...float64) {
		for _, s := range seconds {
			run := simpleRun(strconv.Itoa(len(runs)), day, "aws", table.Success)
			run.Rows.Spans = []table.Span{{Kind: table.SpanStep, Name: name, DurationS: &s, Outcome: table.OutcomeSuccess}}
			runs = append(runs, run)
		}
	}
	timed("slower", "2026-12-13", 130, 125, 140, 118, 135)
	timed("slower", "2026-12-01", 100, 110, 120, 105, 125, 98, 115)
	timed("tied", "2026-12-13", 10, 10, 20, 30)
	timed("tied", "2026-12-01", 10, 10, 10, 20, 5)
	timed("faster", "2026-12-13", 1, 2, 3)
	timed("faster", "2026-12-01", 4, 5, 6, 7)
	timed("equal", "2026-12-13", 5, 5, 5)
	timed("equal", "2026-12-01", 5, 5, 5)

	db := open(t, laketest.New(t, runs...))
	for name, want := range map[string]float64{"slower": 0.009164062861376665, "tied": 0.1403563326342479, "faster": 0.9892218666199918, "equal": 1} {
		expectNear(t, db, "select p from span_durations where name = '"+name+"'", want)
	}
	expectAnswers(t, db, [][2]string{{"select p50_s, p90_s, base_p50_s from span_durations where name = 'slower'", "130,138,110"}})
}
