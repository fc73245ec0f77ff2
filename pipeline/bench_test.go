package pipeline

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake/laketest"
	"github.com/flakehouse/flakehouse/internal/prowtest"
)

const benchLatency = 30 * time.Millisecond

// slowBucket answers the real GCS client's listings and reads after a delay.
// fake-gcs-server sorts all its objects for each listing, and would be what is measured.
type slowBucket struct {
	files    prowtest.Files
	keys     []string
	requests atomic.Int64
}

func startSlowBucket(b *testing.B, files prowtest.Files) (*slowBucket, Source) {
	bucket := &slowBucket{files: files, keys: slices.Sorted(maps.Keys(files))}
	server := httptest.NewServer(bucket)
	b.Cleanup(server.Close)
	b.Setenv("STORAGE_EMULATOR_HOST", server.URL)
	return bucket, Source{Address: "gs://bench", Since: monday}
}

func (s *slowBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	time.Sleep(benchLatency)
	if query := r.URL.Query(); r.URL.Path == "/storage/v1/b/bench/o" {
		prefix := query.Get("prefix")
		from := max(prefix, query.Get("startOffset"), query.Get("pageToken"))
		_ = json.NewEncoder(w).Encode(s.page(prefix, from, query.Get("endOffset"), query.Get("delimiter") != ""))
	} else if content, ok := s.files[strings.TrimPrefix(r.URL.Path, "/bench/")]; ok {
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		_, _ = io.WriteString(w, content)
	} else {
		http.NotFound(w, r)
	}
}

type listingPage struct {
	Items         []map[string]string `json:"items"`
	Prefixes      []string            `json:"prefixes"`
	NextPageToken string              `json:"nextPageToken"`
}

func (s *slowBucket) page(prefix, from, end string, shallow bool) (page listingPage) {
	at, _ := slices.BinarySearch(s.keys, from)
	for at < len(s.keys) && strings.HasPrefix(s.keys[at], prefix) && (end == "" || s.keys[at] < end) {
		key := s.keys[at]
		if len(page.Items)+len(page.Prefixes) == 1000 {
			page.NextPageToken = key
			break
		}
		if name, _, nested := strings.Cut(key[len(prefix):], "/"); nested && shallow {
			page.Prefixes = append(page.Prefixes, prefix+name+"/")
			at, _ = slices.BinarySearch(s.keys, prefix+name+"0") // the byte after the slash
			continue
		}
		page.Items = append(page.Items, map[string]string{"name": key, "size": strconv.Itoa(len(s.files[key]))})
		at++
	}
	return page
}

// spread returns n runs of that many jobs, over five days.
func spread(n, jobs int) []prowtest.Run {
	runs := prowtest.Series(n, monday, 5*day/time.Duration(n))
	for i := range runs {
		runs[i].Job = fmt.Sprintf("periodic-ci-openshift-release-main-nightly-4.21-e2e-aws-ovn-%d", i%jobs)
	}
	return runs
}

// BenchmarkSlowBucket reads 2,000 small runs with 30 ms added to each request.
func BenchmarkSlowBucket(b *testing.B) {
	runs := spread(2000, 20)
	bucket, src := startSlowBucket(b, prowtest.Bucket(runs...))
	for b.Loop() {
		wantIngest(b, src, newOptions(b), Counts{Added: len(runs)})
	}
	read := float64(b.N * len(runs))
	b.ReportMetric(read/b.Elapsed().Seconds(), "runs/s")
	b.ReportMetric(float64(bucket.requests.Load())/read, "requests/run")
}

// BenchmarkNothingNew searches 500 jobs, 30 ms a request, whose 100,000 runs
// all lie in the window and in the lake.
func BenchmarkNothingNew(b *testing.B) {
	runs, files, opt := spread(100_000, 500), prowtest.Files{}, newOptions(b)
	var stored []laketest.Run
	for _, run := range runs {
		files[run.Dir()+"finished.json"] = ""
		stored = append(stored, laketest.Run{Rows: &table.Rows{Run: table.Run{
			Job: run.Job, BuildID: run.Build(), JobType: "periodic", StartedAt: run.Start, Result: table.Success, Source: "gs://bench/" + run.Dir(),
			ExtractorVersion: extract.Version(), Heavy: string(extract.HeavyFailed),
		}}})
	}
	laketest.Add(b, opt.Lake, stored...)
	bucket, src := startSlowBucket(b, files)

	b.Run("ingest", func(b *testing.B) {
		bucket.requests.Store(0)
		for b.Loop() {
			wantIngest(b, src, opt, Counts{Known: len(runs)})
		}
		b.ReportMetric(float64(bucket.requests.Load())/float64(b.N), "requests/op")
	})
	b.Run("nightly", func(b *testing.B) {
		night := NightlyOptions{Options: opt, Reports: b.TempDir(), Lookback: 30 * day}
		night.now = func() time.Time { return monday.Add(7 * day) } // so that the report is of these runs
		run := func() {
			if summary, err := Nightly(b.Context(), []Source{src}, night); err != nil || summary.Ingest.Known != len(runs) {
				b.Fatal(summary.Ingest, err)
			}
		}
		run() // the night before, which wrote the report
		for b.Loop() {
			run()
		}
	})
}
