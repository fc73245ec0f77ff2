package extract_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/internal/formattest"
)

func TestRunEndEventsHoldTheSameValues(t *testing.T) {
	headers := []string{"", "level=warning msg=", "Mar 09 12:00:01 host crio[7]: ", "I0309 12:00:01.000000 1 sync.go:9] "}
	random, in := rand.New(rand.NewPCG(1, 2)), extract.Input{}
	for _, name := range []string{"a.log", "b.log", "c.log"} {
		var log strings.Builder
		for lines := 0; lines < 1500; {
			header := headers[random.IntN(len(headers))]
			for range 1 + random.IntN(1+random.IntN(90)) {
				lines++
				fmt.Fprintln(&log, header+"step", lines)
			}
		}
		in.Files = append(in.Files, formattest.File(name, []byte(log.String())))
	}
	read := func(runEnds bool) (batches []arrow.RecordBatch) {
		if _, err := extract.Run(t.Context(), in, extract.Options{RunEndEvents: runEnds}, func(batch arrow.RecordBatch) error {
			batches = append(batches, batch)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return batches
	}
	plain, encoded, runColumns := read(false), read(true), 0
	for i, batch := range plain {
		for c, want := range batch.Columns() {
			got, at := encoded[i].Column(c), func(row int) int { return row }
			if runs, ok := got.(*array.RunEndEncoded); ok {
				got, at = runs.Values(), runs.GetPhysicalIndex
				runColumns++
			}
			for row := range want.Len() {
				if got.ValueStr(at(row)) != want.ValueStr(row) {
					t.Fatalf("batch %d, %s of row %d: got %s, want %s", i, batch.ColumnName(c), row, got.ValueStr(at(row)), want.ValueStr(row))
				}
			}
		}
	}
	if len(plain) < 2 || runColumns != 4*len(plain) {
		t.Errorf("%d batches have %d encoded columns", len(plain), runColumns)
	}
}
