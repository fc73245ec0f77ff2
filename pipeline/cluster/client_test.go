package cluster

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheAPIKeyTravelsOverTLS(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	seen := make(chan string, 100)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization")
		cancel()
	}))
	server.EnableHTTP2, server.TLS = true, &tls.Config{MinVersion: tls.VersionTLS12}
	server.StartTLS()
	defer server.Close()

	s := DefaultSettings()
	s.Address, s.APIKey, s.CAFile = server.Listener.Addr().String(), "made-up", filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := dial(ctx, s, slog.New(slog.DiscardHandler)); err == nil || len(seen) == 0 {
		t.Fatalf("a server that is no Temporal got %d requests, and the error is %v", len(seen), err)
	}
	if got := <-seen; got != "Bearer made-up" {
		t.Errorf("the server saw %q", got)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, edit := range map[string]func(*Settings){
		"batch_runs":        func(s *Settings) { s.BatchRuns = 0 },
		"task_queue":        func(s *Settings) { s.TaskQueue = "" },
		"heartbeat_timeout": func(s *Settings) { s.HeartbeatTimeout = 0 },
		"go together":       func(s *Settings) { s.CertFile = "client.pem" },
		"no Temporal":       func(s *Settings) { s.Address = "" },
	} {
		s := DefaultSettings()
		s.Address = "never-dialled"
		edit(&s)
		if err := s.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
