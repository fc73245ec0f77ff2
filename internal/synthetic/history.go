package synthetic

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	day   = 24 * time.Hour
	week  = 7 * day
	weeks = 5
	// Each periodic job tests each payload once.
	payloadEvery = 6 * time.Hour
)

// history is the plan of all runs, in order of start.
type history struct {
	dice
	first, lastWeek time.Time
	runs            []*run
}

func plant(seed uint64, now time.Time) *history {
	today := now.UTC().Truncate(day)
	monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
	h := &history{dice: dice{rand.New(rand.NewPCG(seed, 0))}, first: monday.Add(-weeks * week), lastWeek: monday.Add(-week)}
	h.schedulePeriodics(monday)
	h.schedulePresubmits(monday)
	slices.SortFunc(h.runs, func(a, b *run) int { return a.start.Compare(b.start) })
	h.plantInstallFailures()
	h.plantTestFailures()
	h.plantBadFiles()
	return h
}

func (h *history) inLastWeek(r *run) bool { return !r.start.Before(h.lastWeek) }

func (h *history) schedulePeriodics(end time.Time) {
	for cut := h.first; cut.Before(end); cut = cut.Add(payloadEvery) {
		payload := release + ".0-0.nightly-" + cut.Add(h.between(0, 5*time.Minute)).Format("2006-01-02-150405")
		for i, j := range periodics {
			start := cut.Add(time.Duration(i+1)*10*time.Minute + h.between(0, 5*time.Minute))
			r := &run{job: j, start: start.Truncate(time.Second), payload: payload}
			r.slowOperators = j == gcp && h.inLastWeek(r)
			h.runs = append(h.runs, r)
		}
	}
}

// schedulePresubmits opens two pull requests on each working day. Some need a
// retest, and one keeps failing a test that its own change breaks.
func (h *history) schedulePresubmits(end time.Time) {
	number := 1200
	for date := h.first; date.Before(end); date = date.Add(day) {
		if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
			continue
		}
		base := h.hex(40)
		for _, hour := range []time.Duration{2, 17} {
			number++
			at := date.Add(hour * time.Hour)
			first := h.addPresubmit(at, &pull{number, base, h.hex(40)})
			switch {
			case hour == 17 && date.Equal(h.lastWeek.Add(3*day)):
				retest := h.addPresubmit(at.Add(2*time.Hour), first.pull)
				newCommit := h.addPresubmit(at.Add(4*time.Hour), &pull{number, base, h.hex(40)})
				for _, r := range []*run{first, retest, newCommit} {
					r.failing = []test{pullRequestBug}
				}
			case number%3 == 0:
				first.failing = []test{retestFlake}
				h.addPresubmit(at.Add(2*time.Hour), first.pull)
			}
		}
	}
}

func (h *history) addPresubmit(at time.Time, p *pull) *run {
	r := &run{job: presubmit, start: at.Add(h.between(0, 30*time.Minute)).Truncate(time.Second), pull: p}
	h.runs = append(h.runs, r)
	return r
}

// healthy returns the runs of a job, in a span of time, on which nothing is planted yet.
func (h *history) healthy(j *job, from time.Time, span time.Duration) (runs []*run) {
	for _, r := range h.runs {
		if r.job == j && r.fault == noFault && r.failing == nil && !r.start.Before(from) && r.start.Before(from.Add(span)) {
			runs = append(runs, r)
		}
	}
	return runs
}

// pick chooses healthy runs of a job, so many in each week. It spares the last
// day, so that no failure planted by it looks like a job's present state.
func (h *history) pick(j *job, perWeek [weeks]int) (picked []*run) {
	for w, n := range perWeek {
		span := week
		if w == weeks-1 {
			span -= day
		}
		runs := h.healthy(j, h.first.Add(time.Duration(w)*week), span)
		for _, i := range h.Perm(len(runs))[:n] {
			picked = append(picked, runs[i])
		}
	}
	return picked
}

func (h *history) plantInstallFailures() {
	wednesdayNoon := h.lastWeek.Add(2*day + 12*time.Hour)
	for _, j := range periodics {
		h.healthy(j, wednesdayNoon, payloadEvery)[0].fault = missingImage
	}
	h.runs[len(h.runs)-1].fault = unfinished
	for _, p := range []struct {
		job     *job
		fault   fault
		perWeek [weeks]int
	}{
		{aws, vpcQuota, [weeks]int{1, 0, 1, 1, 11}},
		{azure, noWorkers, [weeks]int{2, 2, 3, 2, 2}},
		{metal, operatorPanic, [weeks]int{6, 7, 8, 7, 0}},
		{vsphere, novelError, [weeks]int{0, 0, 0, 0, 7}},
		{vsphere, silentTimeout, [weeks]int{1, 1, 0, 1, 1}},
		{gcp, noLease, [weeks]int{1, 1, 1, 1, 1}},
		{aws, aborted, [weeks]int{0, 1, 0, 0, 1}},
	} {
		for _, r := range h.pick(p.job, p.perWeek) {
			r.fault = p.fault
		}
	}
}

func (h *history) plantTestFailures() {
	for _, r := range h.healthy(azure, h.lastWeek.Add(5*day), 2*day) {
		r.failing = []test{brokenTest}
	}
	for _, r := range h.pick(gcp, [weeks]int{0, 1, 0, 0, 11}) {
		r.failing = []test{regressedTest}
	}
	for i, r := range h.healthy(metal, h.first, weeks*week-day) {
		if i%7 == 3 {
			r.failing = []test{intermittentFlake}
		}
	}
	for i, r := range h.runs {
		if i%8 == 0 {
			r.retried = []test{retryFlake}
		}
	}
}

func (h *history) plantBadFiles() {
	passed := h.healthy(vsphere, h.lastWeek, week)
	passed[1].redacted, passed[2].damaged = true, true
}
