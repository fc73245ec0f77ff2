package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestASignalStopsAnIngestCleanly(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		asked := make(chan struct{}, 100)
		silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			asked <- struct{}{}
			<-r.Context().Done()
		}))
		defer silent.Close()
		var stderr strings.Builder
		child := exec.Command("flakehouse", "ingest", "gs://silent")
		child.Dir, child.Stderr, child.Env = t.TempDir(), &stderr, append(os.Environ(), "STORAGE_EMULATOR_HOST="+silent.URL)
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- child.Wait() }()
		select {
		case err := <-ended:
			t.Fatalf("it ended by itself: %v: %s", err, &stderr)
		case <-asked:
		}
		if err := child.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := <-ended; child.ProcessState.ExitCode() != exitInterrupted || !strings.Contains(stderr.String(), "interrupted") {
			t.Errorf("after %s: %v: %s", signal, err, &stderr)
		}
	}
}
