package table

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestRowsSurviveArrow(t *testing.T) {
	want := []Run{
		{Job: "e2e", PR: 7, IsSummary: true, Features: []string{"fips"}, Labels: map[string]string{"os": "linux", "shard": "2"}, DurationS: new(0.0), StartedAt: time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)},
		{},
	}
	_, got, err := Runs.Decode(Runs.Encode(want))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatALogDoesNotSayIsNull(t *testing.T) {
	batch := Spans.Encode([]Span{{}})
	for i, column := range batch.Columns() {
		if !column.IsNull(0) {
			t.Errorf("%s is %s", batch.ColumnName(i), column.ValueStr(0))
		}
	}
}

func TestInvalidTextIsMended(t *testing.T) {
	_, got, err := Artifacts.Decode(Artifacts.Encode([]Artifact{{Path: "a\xffb"}}))
	if err != nil || got[0].Path != "a\uFFFDb" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryColumnIsDocumented(t *testing.T) {
	for _, table := range All() {
		for _, column := range table.Columns {
			if column.Name == "" || column.Doc == "" {
				t.Errorf("%s has an undocumented column: %+v", table.Name, column)
			}
		}
	}
}
