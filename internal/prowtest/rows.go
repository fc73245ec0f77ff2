package prowtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
)

// RunIDs returns the runs of a lake, sorted.
func RunIDs(t testing.TB, location string) []string {
	t.Helper()
	keys, _ := laketest.Rows(t, location, table.Runs)
	var ids []string
	for _, key := range keys {
		ids = append(ids, key.RunID)
	}
	slices.Sort(ids)
	return ids
}

// SameRows fails the test unless the first lake verifies and both hold the same
// rows, apart from where and when each run was read.
func SameRows(t testing.TB, got, want string) {
	t.Helper()
	opened, err := lake.Open(t.Context(), got, lake.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if verified, err := opened.Verify(t.Context()); err != nil || len(verified.Problems) > 0 {
		t.Fatalf("the lake does not verify: %v %v", err, verified.Problems)
	}
	wanted := allRows(t, want)
	if len(wanted) == 0 {
		t.Fatal("the lake to compare with is empty")
	}
	if diff := cmp.Diff(wanted, allRows(t, got)); diff != "" {
		t.Fatalf("the lakes differ (-want +got):\n%s", diff[:min(len(diff), 4000)])
	}
}

func allRows(t testing.TB, location string) []string {
	keys, runs := laketest.Rows(t, location, table.Runs)
	for i := range runs {
		runs[i].Source, runs[i].Fingerprint, runs[i].WriteID = "", "", ""
	}
	rows := slices.Concat(
		lines(t, table.Runs.Name, keys, runs),
		rowsOf(t, location, table.Artifacts), rowsOf(t, location, table.Events), rowsOf(t, location, table.Spans),
		rowsOf(t, location, table.Tests), rowsOf(t, location, table.KubeEvents), rowsOf(t, location, table.Operators),
		rowsOf(t, location, table.Pods), rowsOf(t, location, table.Crashes), rowsOf(t, location, table.Evidences),
		rowsOf(t, location, table.Findings),
	)
	slices.Sort(rows)
	return rows
}

func rowsOf[T any](t testing.TB, location string, of table.Of[T]) []string {
	keys, rows := laketest.Rows(t, location, of)
	return lines(t, of.Name, keys, rows)
}

func lines[T any](t testing.TB, name string, keys []table.Key, rows []T) []string {
	text := make([]string, len(rows))
	for i, row := range rows {
		encoded, err := json.Marshal(row)
		if err != nil {
			t.Fatal(err)
		}
		text[i] = fmt.Sprintf("%s %s %s %s", name, keys[i].RunID, lake.DayOf(keys[i].Day), encoded)
	}
	return text
}
