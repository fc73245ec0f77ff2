// Package cluster spreads an ingest over many machines with Temporal.
//
// One workflow plans the runs a page at a time and hands out batches. A worker
// reads a batch with the code of a local ingest and writes it to the shared
// lake; the workflow then commits several batches at once. Only addresses,
// counts and settings pass through Temporal.
package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	temporallog "go.temporal.io/sdk/log"
)

// Settings say how to reach Temporal, and how a backfill is cut up. Start from DefaultSettings.
type Settings struct {
	// Address is HOST:PORT. There is no default.
	Address   string `mapstructure:"address"`
	Namespace string `mapstructure:"namespace"`
	TaskQueue string `mapstructure:"task_queue"`
	// TLS is implied by an API key and by any of the three files.
	TLS        bool   `mapstructure:"tls"`
	CAFile     string `mapstructure:"ca_file" path:"true"`
	CertFile   string `mapstructure:"cert_file" path:"true"`
	KeyFile    string `mapstructure:"key_file" path:"true"`
	ServerName string `mapstructure:"server_name"`
	APIKey     string `mapstructure:"api_key"`
	// BatchRuns is how many runs a worker takes at a time.
	BatchRuns int `mapstructure:"batch_runs"`
	// HeartbeatTimeout is how long a worker may be silent before its work goes to another.
	HeartbeatTimeout time.Duration `mapstructure:"heartbeat_timeout"`
	// Patience is how long a submitter waits while no worker or no server answers.
	Patience time.Duration `mapstructure:"patience"`
}

// DefaultSettings returns the default of everything but the address.
func DefaultSettings() Settings {
	return Settings{
		Namespace: "default", TaskQueue: "flakehouse",
		BatchRuns: 100, HeartbeatTimeout: time.Minute, Patience: 10 * time.Minute,
	}
}

func dial(ctx context.Context, s Settings, log *slog.Logger) (client.Client, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	options := client.Options{
		HostPort: s.Address, Namespace: s.Namespace,
		Logger: temporallog.NewStructuredLogger(slog.New(sdkLog{log.Handler()})),
	}
	var err error
	if options.ConnectionOptions.TLS, err = s.tlsConfig(); err != nil {
		return nil, err
	}
	if s.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(s.APIKey)
	}
	connected, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s: %w", s.Address, err)
	}
	return connected, nil
}

func (s Settings) check() error {
	switch {
	case s.Address == "":
		return errors.New("no Temporal server is named")
	case s.Namespace == "" || s.TaskQueue == "":
		return errors.New("temporal.namespace and temporal.task_queue cannot be empty")
	case s.BatchRuns < 1 || s.BatchRuns > maxPageRuns:
		return fmt.Errorf("temporal.batch_runs must be from 1 to %d", maxPageRuns)
	case s.HeartbeatTimeout < time.Second || s.Patience < time.Second:
		return errors.New("temporal.heartbeat_timeout and temporal.patience must be at least 1s")
	case (s.CertFile == "") != (s.KeyFile == ""):
		return errors.New("temporal.cert_file and temporal.key_file go together")
	}
	return nil
}

// tlsConfig is nil for a plain connection, over which no API key is ever sent.
func (s Settings) tlsConfig() (*tls.Config, error) {
	if !s.TLS && s.APIKey+s.CAFile+s.CertFile+s.ServerName == "" {
		return nil, nil
	}
	config := &tls.Config{ServerName: s.ServerName, MinVersion: tls.VersionTLS12}
	if s.CAFile != "" {
		pem, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, fmt.Errorf("temporal.ca_file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("temporal.ca_file: %s holds no PEM certificate", s.CAFile)
		}
	}
	if s.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("temporal.cert_file and key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// sdkLog shows the SDK's chatter only at debug level. What a user needs to know, this package says itself.
type sdkLog struct{ slog.Handler }

func (h sdkLog) Enabled(ctx context.Context, _ slog.Level) bool {
	return h.Handler.Enabled(ctx, slog.LevelDebug)
}

func (h sdkLog) WithAttrs(attrs []slog.Attr) slog.Handler { return sdkLog{h.Handler.WithAttrs(attrs)} }

func (h sdkLog) WithGroup(name string) slog.Handler { return sdkLog{h.Handler.WithGroup(name)} }
