package lake

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flakehouse/flakehouse/extract/table"
)

// futureTable is a table as another build might state it: with a new column, and without this build's.
func futureTable(name string) *table.Table {
	body := []arrow.Field{{Name: "message", Type: arrow.BinaryTypes.String, Nullable: true}, {Name: "novel", Type: arrow.BinaryTypes.String, Nullable: true}}
	return &table.Table{Name: name, Body: arrow.NewSchema(body, nil), Schema: arrow.NewSchema(append(table.Runs.Schema.Fields()[:2], body...), nil)}
}

func ingestFromTheFuture(t *testing.T, l *Lake, ids ...string) {
	w := l.NewWriter(head(t, l))
	future := []*table.Table{futureTable("tests"), futureTable("metrics")}
	for _, id := range ids {
		staged := w.Stage()
		for _, of := range future {
			rows := array.NewRecordBuilder(memory.DefaultAllocator, of.Body)
			rows.Field(0).(*array.StringBuilder).Append("future")
			rows.Field(1).(*array.StringBuilder).Append("kept for " + id)
			must(t, staged.Add(of, rows.NewRecordBatch()))
		}
		must(t, staged.Finish(t.Context(), table.Key{RunID: id, Day: monday.Time()}, table.Run{}))
	}
	got(w.Commit(t.Context()))(t)
	added := []column{{Name: "novel", Type: "VARCHAR"}}
	force(t, l, &change{tables: map[string][]column{"tests": added, "metrics": added}})
}

func TestRewritesKeepUnknownColumnsAndTables(t *testing.T) {
	l := openDir(t, t.TempDir())
	ingestFromTheFuture(t, l, "a", "f")
	ingest(t, l, newA)
	got(l.Compact(t.Context(), false))(t)

	want := append(rowsOf(newA), "metrics f 2026-03-02 future", "runs f 2026-03-02 ", "tests f 2026-03-02 future")
	slices.Sort(want)
	same(t, want, contents(t, l))
	ingest(t, l, runC)
	out := filepath.Join(t.TempDir(), "export")
	got(head(t, l).Export(t.Context(), out))(t)
	same(t, []string{"", "", "kept for f"}, exported(t, out, table.Tests.Table, "novel"))
	same(t, []string{"kept for f"}, exported(t, out, futureTable("metrics"), "novel"))
}

func TestChangedColumnTypeIsRefused(t *testing.T) {
	l := openOn(t, newMemStore())
	head(t, l).manifest.Tables["runs"] = []column{{Name: "job", Type: "BIGINT"}}
	wantError(t, errorOf(tryIngest(t.Context(), l, runA)), "runs.job is BIGINT in the lake but VARCHAR in this build")
}
