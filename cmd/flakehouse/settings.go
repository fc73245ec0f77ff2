package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/pipeline"
	"github.com/flakehouse/flakehouse/queries"
)

const day = 24 * time.Hour

// settings holds every key of flakehouse.yaml. A key tagged as a path is,
// in a settings file, relative to that file.
type settings struct {
	Lake      string            `mapstructure:"lake" path:"true"`
	Anonymous bool              `mapstructure:"anonymous"`
	Heavy     string            `mapstructure:"heavy"`
	Downloads int               `mapstructure:"downloads"`
	Limits    extract.Limits    `mapstructure:"limits"`
	Rules     []string          `mapstructure:"rules" path:"true"`
	Queries   string            `mapstructure:"queries" path:"true"`
	Cache     cacheSettings     `mapstructure:"cache"`
	Retention retentionSettings `mapstructure:"retention"`
	Log       logSettings       `mapstructure:"log"`

	Thresholds queries.Thresholds `mapstructure:"thresholds"`
}

// cacheSettings bound the local copy of a remote lake.
type cacheSettings struct {
	Dir   string `mapstructure:"dir" path:"true"`
	Bytes int64  `mapstructure:"bytes"`
}

// retentionSettings say how long rows are kept; zero keeps them for ever.
type retentionSettings struct {
	Runs   time.Duration `mapstructure:"runs"`
	Events time.Duration `mapstructure:"events"`
	// Grace is how long a superseded file stays for readers that still use it.
	Grace time.Duration `mapstructure:"grace"`
}

type logSettings struct {
	Level  string `mapstructure:"level"`
	Format string `mapstructure:"format"`
}

func defaultSettings() settings {
	return settings{
		Lake:      "lake",
		Heavy:     string(extract.HeavyFailed),
		Downloads: pipeline.DefaultDownloads,
		Limits:    extract.DefaultLimits(),
		Cache:     cacheSettings{Dir: defaultCacheDir(), Bytes: 10 << 30},
		Retention: retentionSettings{Grace: 7 * day},
		Log:       logSettings{Level: "info", Format: "plain"},

		Thresholds: queries.DefaultThresholds(),
	}
}

func defaultCacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "flakehouse")
}
