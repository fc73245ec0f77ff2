//go:build cluster

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flakehouse/flakehouse/internal/prowtest"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
)

const clusterPatience = 3 * time.Minute

// process is a child of the test, whose output is kept in a file.
type process struct {
	t    *testing.T
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func start(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	dir := t.TempDir()
	p := &process{t: t, cmd: exec.Command(program, args...), log: filepath.Join(dir, "output"), done: make(chan struct{})}
	output, err := os.Create(p.log)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, output, output
	p.cmd.Env = append(append(os.Environ(), "HOME="+dir, "TMPDIR="+dir), env...)
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.cmd.Wait(); close(p.done) }()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s %s:\n%s", program, args[0], p.output())
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) await(text string) {
	p.t.Helper()
	for deadline := time.Now().Add(clusterPatience); !strings.Contains(p.output(), text); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("no %q in:\n%s", text, p.output())
		}
	}
}

func (p *process) wantSuccess(text string) {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(clusterPatience):
		p.t.Fatalf("it did not end:\n%s", p.output())
	}
	if !p.cmd.ProcessState.Success() || !strings.Contains(p.output(), text) {
		p.t.Fatalf("%s; want %q in:\n%s", p.cmd.ProcessState, text, p.output())
	}
}

// gate holds the first download of one object, which stops its batch midway.
type gate struct {
	key    string
	taken  atomic.Bool
	holder chan int // the worker that is held
	opened chan struct{}
}

// testCluster is a Temporal development server, three workers and a fake GCS, all on loopback.
type testCluster struct {
	t       *testing.T
	bucket  *storetest.Server
	port    string
	db      string
	server  *process
	workers [3]*process
	gate    atomic.Pointer[gate]
}

func startCluster(t *testing.T) *testCluster {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Fatalf("this test needs the Temporal CLI (temporalio-cli on conda-forge): %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	listener.Close()
	c := &testCluster{t: t, bucket: storetest.GCS(t), port: port, db: filepath.Join(t.TempDir(), "temporal.db")}
	c.startServer()
	for i := range c.workers {
		c.startWorker(i)
	}
	return c
}

func (c *testCluster) address() string { return "127.0.0.1:" + c.port }

func (c *testCluster) startServer() {
	c.server = start(c.t, []string{"TEMPORAL_VERSION_CHECK_DISABLED=1"}, "temporal", "server", "start-dev",
		"--headless", "--ip", "127.0.0.1", "--port", c.port, "--db-filename", c.db,
		"--disable-config-file", "--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	c.server.await(":" + c.port)
}

// startWorker gives the worker a proxy of its own to the bucket, so that a gate knows whom it holds.
func (c *testCluster) startWorker(i int) {
	target, err := url.Parse(os.Getenv("STORAGE_EMULATOR_HOST"))
	if err != nil {
		c.t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g := c.gate.Load(); g != nil && strings.HasSuffix(r.URL.Path, g.key) && !g.taken.Swap(true) {
			g.holder <- i
			select {
			case <-g.opened:
			case <-r.Context().Done():
			}
		}
		forward.ServeHTTP(w, r)
	}))
	c.t.Cleanup(proxy.Close)
	c.workers[i] = start(c.t, []string{"STORAGE_EMULATOR_HOST=" + proxy.URL}, "flakehouse", "worker", "--temporal", c.address())
	c.workers[i].await("waiting for work")
}

func (c *testCluster) submit(t *testing.T, args ...string) *process {
	env := []string{"FLAKEHOUSE_TEMPORAL_BATCH_RUNS=10", "FLAKEHOUSE_TEMPORAL_HEARTBEAT_TIMEOUT=5s"}
	return start(t, env, "flakehouse", append(args, "--temporal", c.address())...)
}

// submitUntil returns once a worker is in the middle of the batch that holds the key.
func (c *testCluster) submitUntil(t *testing.T, key string, args ...string) (submitter *process, holder int, open func()) {
	g := &gate{key: key, holder: make(chan int, 1), opened: make(chan struct{})}
	c.gate.Store(g)
	submitter = c.submit(t, args...)
	select {
	case holder = <-g.holder:
	case <-submitter.done:
		t.Fatalf("the submitter ended early:\n%s", submitter.output())
	case <-time.After(clusterPatience):
		t.Fatal("no worker came to the gate")
	}
	return submitter, holder, func() { close(g.opened) }
}

func TestCluster(t *testing.T) {
	c := startCluster(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	runs := prowtest.Series(150, time.Now().Add(-3*day), 20*time.Minute)
	prowtest.Bucket(runs...).Upload(c.bucket)
	source, midway := c.bucket.URL+"/logs", runs[75].Dir()+prowtest.InstallLog
	const done = "Runs: 150 added, 0 known, 0 unfinished, 0 failed"

	want := filepath.Join(t.TempDir(), "lake")
	start(t, nil, "flakehouse", "ingest", "--lake", want, source).wantSuccess(done)

	scenario := func(name string, play func(t *testing.T, lake string, ingest []string)) {
		t.Run(name, func(t *testing.T) {
			lake := c.bucket.URL + "/lakes/" + strings.ReplaceAll(name, " ", "-")
			play(t, lake, []string{"ingest", "--lake", lake, "--since", "5d", source})
			start(t, nil, "flakehouse", "lake", "verify", "--lake", lake).wantSuccess("")
			prowtest.SameRows(t, lake, want)
		})
	}
	scenario("undisturbed", func(t *testing.T, _ string, ingest []string) {
		c.submit(t, ingest...).wantSuccess(done)
		for i, worker := range c.workers {
			if !strings.Contains(worker.output(), "reading a batch") {
				t.Errorf("worker %d took no batch", i)
			}
		}
		c.submit(t, ingest...).wantSuccess("Runs: 0 added, 150 known")
	})
	scenario("nightly", func(t *testing.T, lake string, _ []string) {
		config := writeConfig(t, fmt.Sprintf("lake: %s\nsources:\n  - address: %s\n", lake, source))
		c.submit(t, "nightly", "--config", config).wantSuccess(done)
	})
	scenario("a worker is killed", func(t *testing.T, _ string, ingest []string) {
		submitter, holder, _ := c.submitUntil(t, midway, ingest...)
		c.workers[holder].kill()
		submitter.wantSuccess(done)
		c.startWorker(holder)
	})
	scenario("the submitter is killed", func(t *testing.T, _ string, ingest []string) {
		submitter, _, open := c.submitUntil(t, midway, ingest...)
		submitter.kill()
		again := c.submit(t, ingest...)
		again.await("joining the backfill under way")
		open()
		again.wantSuccess(done)
	})
	scenario("the server is killed", func(t *testing.T, _ string, ingest []string) {
		submitter, _, open := c.submitUntil(t, midway, ingest...)
		c.server.kill()
		open()
		submitter.await("waiting for the Temporal server")
		c.startServer()
		submitter.wantSuccess(done)
	})
}
