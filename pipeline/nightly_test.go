package pipeline

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/internal/prowtest"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
)

// nights runs Nightly on one lake at chosen times, and listens on its webhook.
type nights struct {
	NightlyOptions
	t      *testing.T
	posts  chan string
	status chan int // of the next answers, else 200
}

func newNights(t *testing.T) *nights {
	n := &nights{t: t, posts: make(chan string, 100), status: make(chan int, 100)}
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		if len(n.status) > 0 {
			w.WriteHeader(<-n.status)
		} else if json.NewDecoder(r.Body).Decode(&message) == nil {
			n.posts <- message.Text
		}
	}))
	t.Cleanup(chat.Close)
	n.NightlyOptions = NightlyOptions{Options: newOptions(t), Reports: t.TempDir(), ReportsURL: "https://reports.example.test/ci", Webhook: chat.URL + "/s3cr3t"}
	return n
}

func (n *nights) run(afterMonday time.Duration, want NightStatus, sources ...Source) NightlySummary {
	n.t.Helper()
	n.now = func() time.Time { return monday.Add(afterMonday) }
	summary, err := Nightly(n.t.Context(), sources, n.NightlyOptions)
	if summary.Status != want || (err == nil) != (want == NightOK) || errors.Is(err, ErrIncomplete) != (want == NightIncomplete) {
		n.t.Fatalf("status %q, error %v; want %s", summary.Status, err, want)
	}
	return summary
}

func (n *nights) wantFile(name string, parts ...string) {
	n.t.Helper()
	content, err := os.ReadFile(filepath.Join(n.Reports, name))
	if err != nil {
		n.t.Fatal(err)
	}
	wantParts(n.t, string(content), parts...)
}

func (n *nights) wantPost(parts ...string) {
	n.t.Helper()
	if len(n.posts) != min(1, len(parts)) {
		n.t.Fatalf("%d posts", len(n.posts))
	}
	if len(parts) > 0 {
		wantParts(n.t, <-n.posts, parts...)
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text[:min(len(text), 3000)])
		}
	}
}

func TestANightPublishesAndPostsEachWeekOnce(t *testing.T) {
	src := Source{Address: prowtest.Bucket(prowtest.Series(14, monday, 12*time.Hour)...).Write(t, t.TempDir())}
	n := newNights(t)
	summary := n.run(7*day, NightOK, src)
	n.wantFile("2026-W50.html", "2026-W50")
	n.wantFile("2026-W50.md", "2026-W50")
	n.wantFile("2026-W50.json", `"2026-W50"`)
	n.wantFile("index.html", `href="./2026-W50.html"`, "<strong>ok</strong>")
	n.wantFile("nightly.json", `"status": "ok"`, `"added": 14`)
	n.wantFile("nightly.prom", "flakehouse_lake_runs 14\n", `flakehouse_source_runs{source="`+src.Address+`",state="added"} 14`)
	n.wantPost("2026-W50", summary.Verdict[0], "https://reports.example.test/ci/2026-W50.html")

	// The report is written again only when the lake has changed.
	prowtest.Files{"2026-W50.md": "as it was"}.Write(t, n.Reports)
	if again := n.run(8*day, NightOK, src); !slices.Equal(again.Verdict, summary.Verdict) {
		t.Errorf("the verdict became %v", again.Verdict)
	}
	n.wantFile("2026-W50.md", "as it was")
	prowtest.Run{Job: "late", Start: monday}.Files().Write(t, src.Address)
	n.run(9*day, NightOK, src)
	n.wantFile("2026-W50.md", "2026-W50")
	n.wantPost()

	// Two weeks go by with no night and no run.
	n.run(22*day, NightOK, src)
	n.wantFile("index.html", "2026-W50.html", "2026-W51.html", "2026-W52.html", "has gone quiet")
	n.wantFile("nightly.prom", `flakehouse_source_quiet{source="`+src.Address+`"} 1`)
	n.wantPost("2026-W52", "has gone quiet: its newest run started on 2026-12-13 at 12:00 UTC")
}

func TestAFailingSourceOrStepStopsNothingElse(t *testing.T) {
	good := Source{Address: prowtest.Bucket(prowtest.Series(7, monday, day)...).Write(t, t.TempDir())}
	gone := Source{Address: filepath.Join(t.TempDir(), "<unmounted>")}
	n := newNights(t)

	n.status <- http.StatusForbidden
	if text := n.run(7*day, NightFailed, good).err().Error(); !strings.Contains(text, "403") || strings.Contains(text, "s3cr3t") {
		t.Errorf("the webhook's error is %s", text)
	}
	n.wantFile("nightly.prom", `flakehouse_nightly_step_failed{step="webhook"} 1`, "flakehouse_nightly_last_ok_timestamp_seconds 0\n")

	n.status <- http.StatusServiceUnavailable
	ok := n.run(7*day+time.Hour, NightOK, good)
	n.wantPost("2026-W50") // the verdict that was refused

	summary := n.run(8*day, NightIncomplete, gone, good)
	if summary.Ingest.Known != 7 || summary.Report == "" || !summary.LastOK.Equal(ok.FinishedAt) {
		t.Errorf("summary %+v", summary)
	}
	n.wantPost("&lt;unmounted&gt; could not be read")
	n.wantFile("index.html", "&lt;unmounted&gt; could not be read")

	n.run(8*day, NightFailed, gone)
	n.wantPost("could not be read")
	n.Lake = good.Address
	n.run(8*day, NightFailed, good)
	n.wantPost("not a flakehouse lake")
	n.wantFile("index.html", "2026-W50.html", "<strong>failed</strong>")
}

func TestExpiredRunsAreNotFetchedAgain(t *testing.T) {
	server := storetest.GCS(t)
	runs := prowtest.Series(10, monday, day)
	prowtest.Bucket(runs...).Upload(server)
	n, src := newNights(t), Source{Address: server.URL, Since: monday}
	n.Retention, n.Lookback = Retention{Runs: 5 * day, Events: 2 * day}, 30*day
	n.run(10*day, NightOK, src)
	events, _ := laketest.Rows(t, n.Lake, table.Events)
	if kept, withEvents := len(prowtest.RunIDs(t, n.Lake)), len(slices.Compact(events)); kept != 5 || withEvents != 2 {
		t.Errorf("kept %d runs, %d of them with events", kept, withEvents)
	}
	server.TakeRequests()
	summary := n.run(10*day, NightOK, src)
	if keys := downloads(server.TakeRequests()); len(keys) > 0 || summary.Ingest.Expired != 5 {
		t.Errorf("fetched %v; %v", keys, summary.Ingest)
	}
}
