package ingest

import (
	"context"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake"
	"github.com/flakehouse/flakehouse/pipeline/internal/source"
)

// ledger is what the lake holds, indexed by the ways in which a run is recognised.
type ledger struct {
	entries       map[string]lake.Entry
	byFingerprint map[string]source.Identity
	byPath        map[string][]string // the runs named by their content
	retainFrom    time.Time
}

func loadLedger(ctx context.Context, snapshot *lake.Snapshot) (*ledger, error) {
	l := &ledger{byFingerprint: map[string]source.Identity{}, byPath: map[string][]string{}}
	if snapshot == nil {
		return l, nil
	}
	var err error
	if l.entries, err = snapshot.Ledger(ctx); err != nil {
		return nil, err
	}
	l.retainFrom = snapshot.RetainFrom(table.Runs.Name).Time()
	for id, entry := range l.entries {
		identity := source.Identity{ID: id, Job: entry.Job, Build: entry.BuildID, Start: entry.StartedAt}
		if entry.Fingerprint != "" {
			l.byFingerprint[entry.Fingerprint] = identity
		}
		if identity.ByContent() {
			l.byPath[entry.Source] = append(l.byPath[entry.Source], id)
		}
	}
	return l, nil
}

// expired reports whether the lake would drop a run that started then.
func (l *ledger) expired(start time.Time) bool { return !start.IsZero() && start.Before(l.retainFrom) }

// outdated reports whether reading a stored run again would give more or better rows.
func outdated(entry lake.Entry, ref source.Ref, want extract.Heavy) bool {
	have := extract.Heavy(entry.Heavy)
	switch {
	case entry.ExtractorVersion != extract.Version():
		return entry.ExtractorVersion < extract.Version()
	case ref.Layout() == extract.Loose || have.Covers(want):
		return false
	case entry.InstallResult.Failed():
		return have == extract.HeavyNone
	}
	return want == extract.HeavyAll
}

// storedAddress is an address as the lake holds it. Only bytes that are not
// UTF-8 change, and in a way that keeps different paths apart.
func storedAddress(address string) string {
	if utf8.ValidString(address) {
		return address
	}
	return strings.Trim(strconv.Quote(address), `"`)
}
