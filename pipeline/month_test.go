package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/internal/prowtest"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
)

// A night that is to be killed runs in a copy of the test program, told by this variable.
const nightVariable = "PIPELINE_TEST_NIGHT"

func TestMain(m *testing.M) {
	if night, err := strconv.Atoi(os.Getenv(nightVariable)); err == nil {
		_, err := simulateNight(context.Background(), night, os.Getenv("TMPDIR"))
		fmt.Println(err)
		return
	}
	os.Exit(m.Run())
}

const (
	monthSource = "gs://" + storetest.Bucket
	monthLake   = "s3://" + storetest.Bucket + "/lake"
)

func nightTime(night int) time.Time { return monday.Add(time.Duration(night) * day) }

func simulateNight(ctx context.Context, night int, scratch string) (NightlySummary, error) {
	sources := []Source{{Address: monthSource + "/logs", Since: monday}, {Address: monthSource + "/pr-logs", Since: monday}}
	return Nightly(ctx, sources, NightlyOptions{
		Options: Options{
			Lake: monthLake, CacheDir: scratch,
			retries: storetest.Quick, commitEvery: 5 * time.Millisecond, now: func() time.Time { return nightTime(night) },
		},
		Reports: "s3://" + storetest.Bucket + "/reports",
	})
}

// runsOfDay returns the runs that start on the day before a night.
func runsOfDay(night int) []prowtest.Run {
	start := nightTime(night - 1)
	return append(prowtest.Series(2, start.Add(time.Hour), 20*time.Hour),
		prowtest.Run{Job: "old-site", Counter: 90 + night, Start: start.Add(2 * time.Hour), Failed: night%4 == 0},
		prowtest.Run{Job: "pull-unit", Under: fmt.Sprintf("pr-logs/pull/org_repo/%d/", night), Start: start.Add(3 * time.Hour), Failed: night%3 == 0},
	)
}

// month is a bucket that grows, and a lake, both on servers that misbehave.
type month struct {
	t            *testing.T
	source, lake *storetest.Server
	scratch      string
	finishing    map[int][]prowtest.Run // by the night on which they have finished
	final        prowtest.Files
}

// grow adds a day's runs. One of them finishes up to two nights late.
func (m *month) grow(night, lastNight int) {
	for i, run := range runsOfDay(night) {
		m.final.Add(run.Files())
		finished := night
		if i == night%4 {
			finished = min(night+night%3, lastNight)
		}
		m.finishing[finished] = append(m.finishing[finished], run)
		run.Unfinished = true
		run.Files().Upload(m.source)
	}
	prowtest.Bucket(m.finishing[night]...).Upload(m.source)
}

// misbehave breaks one request in twenty, and all that hold the text.
func misbehave(seed int, always string) func(storetest.Request) storetest.Fault {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	faults := []storetest.Fault{{Status: http.StatusTooManyRequests}, {Status: http.StatusServiceUnavailable}, {Cut: true}, {LoseReply: true}}
	return func(r storetest.Request) storetest.Fault {
		switch {
		case always != "" && strings.Contains(r.Key, always):
			return storetest.Fault{Status: http.StatusInternalServerError}
		case random.IntN(20) == 0:
			return faults[random.IntN(len(faults))]
		}
		return storetest.Fault{}
	}
}

// kill runs a night in another process, and kills it as the server gets the nth matching request.
func (m *month) kill(night int, server *storetest.Server, op storetest.Op, prefix string, nth int) {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), nightVariable+"="+strconv.Itoa(night), "TMPDIR="+m.scratch)
	started := make(chan struct{})
	server.Inject(func(r storetest.Request) storetest.Fault {
		if r.Op == op && strings.HasPrefix(r.Key, prefix) {
			if nth--; nth == 0 {
				<-started
				_ = child.Process.Kill()
			}
		}
		return storetest.Fault{}
	})
	err := child.Start()
	close(started)
	if err != nil {
		m.t.Fatal(err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](child.Wait()); !ok || exit.Exited() {
		m.t.Fatalf("night %d ended before its kill: %v", night, exit)
	}
}

func TestThirtyTroubledNightsEqualOneCleanIngest(t *testing.T) {
	const lastNight = 30
	m := &month{
		t: t, source: storetest.GCS(t), lake: storetest.S3(t), scratch: t.TempDir(),
		finishing: map[int][]prowtest.Run{}, final: prowtest.Files{},
	}
	stuck := runsOfDay(15)[0]
	var statuses []NightStatus
	for night := 1; night <= lastNight; night++ {
		m.grow(night, lastNight)
		m.source.Inject(nil)
		m.lake.Inject(nil)
		switch night {
		case 10, 11: // missed
			continue
		case 1, 12:
			m.kill(night, m.source, storetest.Get, "logs/periodic", 5)
			continue
		case 4, 13:
			m.kill(night, m.lake, storetest.Write, "lake/data/", 3)
			continue
		case 6, 25:
			m.kill(night, m.lake, storetest.Write, "lake/_log/", 1)
			continue
		case 8:
			m.kill(night, m.lake, storetest.Write, "reports/", 1)
			continue
		case 15, 16, 17, 18, 19, 20: // one run cannot be fetched for longer than the look-back
			m.source.Inject(misbehave(night, stuck.Dir()+"started.json"))
		case 22, 23, 24: // nor can one job be listed
			m.source.Inject(misbehave(night, "pr-logs/directory/pull-unit/"))
		case 27:
			m.lake.Inject(misbehave(night, "lake/_manifests/"))
		case lastNight:
		default:
			m.source.Inject(misbehave(night, ""))
			m.lake.Inject(misbehave(night, ""))
		}
		summary, err := simulateNight(t.Context(), night, m.scratch)
		t.Logf("night %d: %s %v", night, summary.Ingest, err)
		statuses = append(statuses, summary.Status)
	}
	if !slices.Contains(statuses, NightIncomplete) || !slices.Contains(statuses, NightFailed) || statuses[len(statuses)-1] != NightOK {
		t.Errorf("the nights were %v", statuses)
	}
	t.Setenv("XDG_CACHE_HOME", m.scratch)
	prowtest.SameRows(t, monthLake, cleanLake(t, m.final))
}
