package extract_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/internal/formattest"
	"github.com/flakehouse/flakehouse/extract/table"
)

// largeLog is long enough to be read ahead. Its secrets follow their names on another line, which a guess at one line cannot see.
func largeLog(word string) string {
	var log strings.Builder
	for i := 0; log.Len() < 7<<20; i++ {
		fmt.Fprintf(&log, "2026-03-09T12:00:%02d.000Z %s %d %s\n", i%60, word, i, strings.Repeat("of many words ", 30))
		if i%500 == 0 {
			fmt.Fprintf(&log, "\x1b[31merror: no %s\x1b[0m\r\npassword: |\n  hunter2hunter%d\n", word, i)
		}
	}
	return log.String()
}

// largeList has events for several cores to parse, and two that are damaged.
func largeList(start, event, separator, end string) string {
	events := make([]string, 12_000)
	for i := range events {
		count := fmt.Sprint(i + 1)
		if i%5000 == 4000 {
			count = "[]"
		}
		events[i] = fmt.Sprintf(event, i, count)
	}
	return start + strings.Join(events, separator) + end
}

func onCores(t *testing.T, cores int, pairs ...string) formattest.Result {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	return loose(t, pairs...)
}

func TestALargeFileGivesTheSameRowsOnOneCoreAsOnMany(t *testing.T) {
	archive := gzipOf(tarOf(t, "a.log", largeLog("member"), "b.log.gz", gzipOf("error: within\n"), "c.log", "the end\n"))
	for name, content := range map[string]string{"plain.log": largeLog("plain"), "logs.tar.gz": archive, "cut.tar.gz": archive[:len(archive)*9/10]} {
		many, one := onCores(t, 64, name, content), onCores(t, 1, name, content)
		if diff := cmp.Diff(one.Rows, many.Rows); diff != "" || !slices.Equal(one.Events, many.Events) || len(one.Events) < 10_000 {
			t.Errorf("%s: %d events against %d: %s", name, len(one.Events), len(many.Events), diff)
		}
		if at := slices.IndexFunc(many.Events, func(e table.Event) bool { return strings.Contains(e.Message, "hunter2") }); at >= 0 {
			t.Errorf("%s: a secret is left in %q", name, many.Events[at].Message)
		}
	}
}

func TestALongListOfObjectsGivesTheSameRowsOnOneCoreAsOnMany(t *testing.T) {
	for name, content := range map[string]string{
		"events.yaml": largeList("items:\n", "- kind: Event\n  reason: Pulled\n  message: image %d\n  count: %s\n", "", ""),
		"events.json": largeList("{\n\"items\": [", `{"kind": "Event", "reason": "Pulled", "message": "image %d", "count": %s}`, ",\n", "]}"),
	} {
		many, one := onCores(t, 64, name, content), onCores(t, 1, name, content)
		if diff := cmp.Diff(one.Rows, many.Rows); diff != "" || len(one.KubeEvents) != 11_998 || one.Artifacts[0].Status != table.Partial {
			t.Errorf("%s: %d events, %q: %s", name, len(one.KubeEvents), one.Artifacts[0].Problem, diff)
		}
	}
}

func TestADownloadThatBreaksWhileItIsReadAheadFailsTheRun(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	log, broken := largeLog("broken"), errors.New("connection reset")
	packed := gzipOf(log)
	for _, content := range []string{log, packed[:len(packed)*9/10]} {
		file := extract.File{Path: "a.log", Open: func(context.Context) (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(content), iotest.ErrReader(broken))), nil
		}}
		if _, err := extract.Run(t.Context(), extract.Input{Files: []extract.File{file}}, extract.Options{}, nil); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	}
}
