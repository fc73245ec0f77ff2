package columnar

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/flakehouse/flakehouse/extract/table"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// The runs table has a column of every type.
func drawRuns(t *rapid.T) []table.Run {
	var rows []table.Run
	for range rapid.IntRange(1, 12).Draw(t, "stretches") {
		row := table.Run{
			Job:              rapid.String().Draw(t, "job"),
			PR:               rapid.Int64().Draw(t, "pr"),
			ExtractorVersion: rapid.Int64().Draw(t, "version"),
			IsSummary:        rapid.Bool().Draw(t, "summary"),
			DurationS:        rapid.Ptr(rapid.Float64(), true).Draw(t, "duration"),
			Features:         rapid.SliceOfN(rapid.SampledFrom([]string{"fips", "ipv6", "é"}), 0, 3).Draw(t, "features"),
		}
		if len(row.Features) == 0 {
			row.Features = nil
		}
		if labels := rapid.MapOfN(rapid.SampledFrom([]string{"os", "shard", ""}), rapid.String(), 0, 3).Draw(t, "labels"); len(labels) > 0 {
			row.Labels = labels
		}
		step := rapid.Int64Range(0, 1<<34).Draw(t, "step")
		for i := range rapid.SampledFrom([]int{1, 2, 7, 8, 9, 31, 33, 129, 300}).Draw(t, "length") {
			row.BuildID = fmt.Sprint(len(rows), "-", step)
			row.Repo = fmt.Sprint(int64(i) * step % 311)
			if step%3 > 0 {
				row.StartedAt = time.UnixMicro(1 + int64(i*i)*step).UTC()
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func readBack[T any](t rapid.TB, of table.Of[T], groups ...Group) (keys []table.Key, rows []T) {
	content, err := Assemble(of.Schema, groups)
	must(t, err)
	reader, err := NewReader(content)
	must(t, err)
	must(t, reader.Each(context.Background(), nil, func(batch arrow.RecordBatch) error {
		k, r, err := of.Decode(batch)
		keys, rows = append(keys, k...), append(rows, r...)
		return err
	}))
	return keys, rows
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestArrowReadsWhatWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spool := &Spool{}
		defer spool.Close()
		builder, err := NewBuilder(table.Runs.Schema)
		must(t, err)
		var groups []Group
		var want []table.Run
		var wantKeys []table.Key
		for i := range rapid.IntRange(1, 3).Draw(t, "groups") {
			for range rapid.IntRange(1, 3).Draw(t, "runs") {
				key := table.Key{RunID: fmt.Sprint("run-", len(want))}
				if i != 1 {
					key.Day = time.Date(2026, 3, 1+i, 0, 0, 0, 0, time.UTC)
				}
				rows := drawRuns(t)
				from := rapid.IntRange(0, len(rows)-1).Draw(t, "from")
				must(t, builder.AppendRun(key, table.Runs.Encode(rows).NewSlice(int64(from), int64(len(rows)))))
				for _, row := range rows[from:] {
					want, wantKeys = append(want, row), append(wantKeys, key)
				}
			}
			group, err := builder.Seal(spool)
			must(t, err)
			groups = append(groups, group)
		}
		keys, got := readBack(t, table.Runs, groups...)
		if !reflect.DeepEqual(want, got) || !slices.Equal(wantKeys, keys) {
			t.Fatal(cmp.Diff(want, got), cmp.Diff(wantKeys, keys))
		}
	})
}

func TestKeyIsAddedToAnEncodedGroup(t *testing.T) {
	events := make([]table.Event, 70_000) // more than 16 bits of dictionary ids
	for i := range events {
		events[i] = table.Event{Line: int64(i), Message: fmt.Sprint("line ", i%69_000)}
	}
	events[9].Message = strings.Repeat("longer than a block ", 1<<16)
	first, second := &Spool{}, &Spool{}
	defer second.Close()
	builder, err := NewBuilder(table.Events.Body)
	must(t, err)
	must(t, builder.Append(table.Events.Encode(events)))
	group, err := builder.Seal(first)
	must(t, err)
	key := table.Key{RunID: "late", Day: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
	group, err = group.WithKey(key, second)
	must(t, err)
	first.Close()

	keys, got := readBack(t, table.Events, group)
	if !slices.Equal(got, events) || !slices.Equal(slices.Compact(keys), []table.Key{key}) {
		t.Fatalf("got %d rows with keys %v", len(got), slices.Compact(keys))
	}
}

func TestInvalidTextIsRepairedAndMissingColumnsAreNull(t *testing.T) {
	only := arrow.NewSchema([]arrow.Field{{Name: "message", Type: arrow.BinaryTypes.String}}, nil)
	rows := array.NewRecordBuilder(memory.DefaultAllocator, only)
	rows.Field(0).(*array.StringBuilder).AppendValues([]string{"a\xffb", "a\uFFFDb"}, nil)
	builder, err := NewBuilder(table.Events.Schema)
	must(t, err)
	must(t, builder.Append(rows.NewRecordBatch()))
	spool := &Spool{}
	defer spool.Close()
	group, err := builder.Seal(spool)
	must(t, err)
	_, got := readBack(t, table.Events, group)
	if diff := cmp.Diff([]table.Event{{Message: "a\uFFFDb"}, {Message: "a\uFFFDb"}}, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestTextMayComeRunEndEncoded(t *testing.T) {
	kind := arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String)
	runs, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(`["a", "a", null, null, "b", "a", "a", "a"]`))
	must(t, err)
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "component", Type: kind}}, nil), []arrow.Array{runs}, 8)
	builder, err := NewBuilder(table.Events.Schema)
	must(t, err)
	must(t, builder.Append(batch.NewSlice(3, 7)))
	must(t, builder.Append(batch.NewSlice(0, 3)))
	spool := &Spool{}
	defer spool.Close()
	group, err := builder.Seal(spool)
	must(t, err)
	_, got := readBack(t, table.Events, group)
	if diff := cmp.Diff([]table.Event{{}, {Component: "b"}, {Component: "a"}, {Component: "a"}, {Component: "a"}, {Component: "a"}, {}}, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestUnknownTypeIsRefused(t *testing.T) {
	_, err := NewBuilder(arrow.NewSchema([]arrow.Field{{Name: "blob", Type: arrow.BinaryTypes.Binary}}, nil))
	if err == nil || !strings.Contains(err.Error(), "column blob has type binary") {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkEvents(b *testing.B) {
	events, text := make([]table.Event, 100_000), 0
	random := rand.New(rand.NewPCG(1, 2))
	for i := range events {
		kind := random.IntN(400)
		events[i] = table.Event{
			Artifact: fmt.Sprint("artifacts/gather-extra/pods/operator-", i/500, ".log"), Line: int64(i % 500), Format: "klog", Level: table.Info,
			TS:        time.UnixMicro(1.7e15 + int64(i)*40_000 + random.Int64N(40_000)),
			Message:   fmt.Sprintf("Reconciling object %d in namespace openshift-monitoring: observed generation %d is up to date", kind, random.IntN(200)),
			Signature: fmt.Sprintf("%016x", kind*7919),
		}
		text += len(events[i].Message)
	}
	batch := table.Events.Encode(events)
	builder, err := NewBuilder(table.Events.Schema)
	must(b, err)
	b.SetBytes(int64(text))
	b.ReportAllocs()
	for b.Loop() {
		spool := &Spool{}
		must(b, builder.AppendRun(table.Key{RunID: "run"}, batch))
		_, err := builder.Seal(spool)
		must(b, err)
		spool.Close()
	}
}
