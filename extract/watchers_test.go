package extract_test

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/internal/formattest"
	"github.com/flakehouse/flakehouse/extract/internal/tools"
)

// sampleLogs returns the files of every format's fixtures, and the examples of the built-in installers.
func sampleLogs(t *testing.T) (logs []txtar.File) {
	t.Helper()
	paths, _ := filepath.Glob("internal/*/testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })...)
	}
	for _, tool := range tools.BuiltIn() {
		for _, example := range tool.Examples {
			logs = append(logs, txtar.File{Name: "example.log", Data: []byte(example.Log)})
		}
	}
	if len(logs) < 100 {
		t.Fatalf("only %d logs", len(logs))
	}
	return logs
}

func readRows(t *testing.T, log txtar.File, plainly bool) formattest.Result {
	t.Helper()
	defer extract.SetLineByLine(false)
	extract.SetLineByLine(plainly)
	return loose(t, log.Name, string(log.Data))
}

func TestCuesAndPeelingAheadChangeNoRow(t *testing.T) {
	samples, random := sampleLogs(t), rand.New(rand.NewPCG(3, 5))
	check := func(log txtar.File) {
		if want, got := readRows(t, log, true), readRows(t, log, false); !reflect.DeepEqual(want, got) {
			t.Fatalf("%s:\n%s\n(-line by line +as usual):\n%s", log.Name, log.Data, cmp.Diff(want, got))
		}
	}
	var pieces [][]byte
	for _, sample := range samples {
		check(sample)
		// An excerpt may start on any line, which then finds every watcher idle.
		lines := slices.Collect(bytes.Lines(sample.Data))
		for i := range lines {
			piece := bytes.Join(lines[i:min(len(lines), i+1+random.IntN(8))], nil)
			check(txtar.File{Name: "excerpt.log", Data: piece})
			pieces = append(pieces, piece)
		}
	}
	for range 500 {
		mixed := txtar.File{Name: samples[random.IntN(len(samples))].Name}
		for range 12 {
			for line := range bytes.Lines(pieces[random.IntN(len(pieces))]) {
				mixed.Data = append(append(mixed.Data, [...]string{"", "", "", "", "  ", "2026-03-09T12:00:00Z "}[random.IntN(6)]...), line...)
			}
		}
		check(mixed)
	}
}

func TestEveryWatcherHasItsBit(t *testing.T) {
	if n := extract.CountWatchers(); n > extract.MostWatchers {
		t.Errorf("%d formats have a watcher", n)
	}
}

func TestADocumentGivesItsYearToTheLineRightAfterIt(t *testing.T) {
	const document = `{
    "kind": "Event",
    "metadata": {"name": "pull"},
    "lastTimestamp": "2025-03-09T11:59:00Z"
}
`
	for _, next := range []string{"I0309 12:00:01.000000       1 sync.go:24] synced", "Mar 09 12:00:01 node-1 kubelet[12]: synced"} {
		events := readRows(t, txtar.File{Name: "a.log", Data: []byte(document + next + "\n")}, false).Events
		if got := events[len(events)-1]; got.Message != "synced" || !got.TS.Equal(time.Date(2025, time.March, 9, 12, 0, 1, 0, time.UTC)) {
			t.Errorf("%s became %+v", next, got)
		}
	}
}
