package queries

import (
	"strings"
	"testing"
)

func TestWeeks(t *testing.T) {
	for name, monday := range map[string]string{"2026-W50": "2026-12-07", "2026-W01": "2025-12-29", "2026-W53": "2026-12-28", "2027-W01": "2027-01-04"} {
		week, err := ParseWeek(name)
		must(t, err)
		if week != Days(date(monday), date(monday).AddDate(0, 0, 6)) || week.String() != name {
			t.Errorf("%s is %v to %v", name, week.First, week.Last)
		}
	}
	for _, name := range []string{"2027-W53", "2026-W00", "2026-50", ""} {
		if _, err := ParseWeek(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
	for now, want := range map[string]string{"2026-12-13": "2026-W49", "2026-12-14": "2026-W50"} {
		if got := LastWholeWeek(date(now)).String(); got != want {
			t.Errorf("on %s the last whole week is %s", now, got)
		}
	}
}

func TestThresholdsOutOfRangeAreNamed(t *testing.T) {
	must(t, DefaultThresholds().Validate())
	bad := DefaultThresholds()
	bad.MinWorsening = 5
	if err := bad.Validate(); err == nil || !strings.Contains(err.Error(), "thresholds.min_worsening is 5") {
		t.Errorf("got %v", err)
	}
}
