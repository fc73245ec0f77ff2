package format

import (
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/ci"
)

// Run gathers what the formats learn about one run.
type Run struct {
	table.Rows
	Limits Limits
	// Policy is that of the run's CI system.
	Policy ci.Policy
	// Latest is the latest possible time, in microseconds. FutureTimes counts those that lay beyond it.
	Latest, FutureTimes int64
	// InCI is true for a run that a provider has described.
	InCI     bool
	Files    []*File
	Verdicts []Verdict
	// Platform and Release are what the logs say; the job name overrides them.
	Platform, Release string
	// ClusterHealthy is set where a full list of operators shows none in trouble.
	ClusterHealthy bool
	// Anchor is a time within the run, in microseconds, from which logs without a year take theirs.
	Anchor int64
	// First and Last bound the times that the logs show.
	First, Last int64

	clues  int64
	states []any
}

// State returns the run's one value of type T, in which a format keeps what spans files.
func State[T any](r *Run) *T {
	for _, held := range r.states {
		if state, ok := held.(*T); ok {
			return state
		}
	}
	state := new(T)
	r.states = append(r.states, state)
	return state
}

// Saw notes a time, in microseconds, at which something happened in the run.
func (r *Run) Saw(at int64) {
	if at <= 0 {
		return
	}
	if at > r.Latest {
		r.FutureTimes++
		return
	}
	if r.First == 0 || at < r.First {
		r.First = at
	}
	r.Last = max(r.Last, at)
}

// Judge says who gave a verdict. A higher one outranks a lower.
type Judge int

// The judges.
const (
	// ByState is the state of a cluster, or the tests of a JUnit file.
	ByState Judge = iota
	// ByCommand is the last installer command, playbook or Terraform run.
	ByCommand
	// ByHarness is the last word of a CI tool in its log.
	ByHarness
	// ByCI is the CI system's own record.
	ByCI
)

// Verdict is one statement of how the run, or its install, ended.
type Verdict struct {
	Judge  Judge
	Result table.Result
	File   *File
	Line   int64
	// Install is true where the verdict is about the install; Stage is then where it failed.
	Install bool
	Stage   table.Stage
	Version string
	// Installer names the tool, unless it is openshift-install by itself.
	Installer string
}

// OpenShiftInstall is the name of the one installer that is not stated as data.
const OpenShiftInstall = "openshift-install"

// Time converts microseconds since 1970; 0 gives the zero time.
func Time(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

// Micros is the inverse of Time.
func Micros(t time.Time) int64 {
	if t.Unix() <= 0 {
		return 0
	}
	return t.UnixMicro()
}

// Between returns the seconds from one time to a later one, or nil where either is unknown.
func Between(from, to int64) *float64 {
	if from == 0 || to < from {
		return nil
	}
	return new(float64(to-from) / 1e6)
}

// Seconds parses a Go duration such as 1m4s, or returns nil.
func Seconds(text string) *float64 {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return nil
	}
	return new(d.Seconds())
}
