package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
)

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "flakehouse.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustLoad(t *testing.T, path string, args ...string) settings {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("lake", "unused default", "")
	bindSetting(flags, "lake", "lake")
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	s, err := loadSettings(path, flags)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	path := writeConfig(t, "lake: /file\nretention:\n  runs: 90d\n  events: 2w\n")
	if got := mustLoad(t, path); got.Lake != "/file" || got.Retention.Runs != 90*day || got.Retention.Grace != 7*day {
		t.Errorf("from the file: %+v", got)
	}
	t.Setenv("FLAKEHOUSE_LAKE", "/variable")
	t.Setenv("FLAKEHOUSE_RETENTION_RUNS", "48h")
	t.Setenv("FLAKEHOUSE_CACHE_BYTES", "2GiB")
	t.Setenv("FLAKEHOUSE_RULES", "a.yaml,b")
	got := mustLoad(t, path)
	if got.Lake != "/variable" || got.Retention.Runs != 2*day || got.Retention.Events != 14*day ||
		got.Cache.Bytes != 2<<30 || !slices.Equal(got.Rules, []string{"a.yaml", "b"}) {
		t.Errorf("with variables: %+v", got)
	}
	if got := mustLoad(t, path, "--lake", "/flag"); got.Lake != "/flag" {
		t.Errorf("with a flag, the lake is %s", got.Lake)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	path := writeConfig(t, "lake: gs://bucket/lake\nrules: [ours, /etc/theirs]\n")
	got := mustLoad(t, path)
	want := []string{filepath.Join(filepath.Dir(path), "ours"), "/etc/theirs"}
	if got.Lake != "gs://bucket/lake" || !slices.Equal(got.Rules, want) {
		t.Errorf("lake %s, rules %v", got.Lake, got.Rules)
	}
}

func TestEmptySettingsKeepTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "retention:\nrules:\n"} {
		if got := mustLoad(t, writeConfig(t, text)); got.Lake != "lake" || got.Retention.Grace != 7*day {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"lake: a\nlak: b\n":             `:2: unknown key "lak"`,
		"retention:\n  run: 3d\n":       `:2: unknown key "retention.run"; the keys here are runs, events`,
		"retention:\n  runs: 90\n":      `:2: retention.runs: "90" is not a duration`,
		"retention:\n  runs: -1h\n":     `:2: retention.runs: "-1h" is not a duration`,
		"retention: 90d\n":              `:1: retention takes keys and values`,
		"cache:\n  bytes: plenty\n":     `:2: cache.bytes: "plenty" is neither`,
		"lake: [a, b]\n":                `:1: lake takes a single value`,
		"anonymous: perhaps\n":          `:1: anonymous:`,
		"lake: a\nlake: b\n":            `already defined`,
		"lake: a\n---\nheavy: all\n":    `one YAML document`,
		"lake: a\n\theavy: all\n":       `line 2`,
		"just a sentence, not settings": `:1: the file takes keys and values`,
	} {
		_, err := loadSettings(writeConfig(t, text), pflag.NewFlagSet("", pflag.ContinueOnError))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestASourceMayBeJustItsAddress(t *testing.T) {
	path := writeConfig(t, "sources:\n  - logs\n  - {address: 'gs://ci', jobs: 'a-*', since: 2026-12-07}\n")
	want := []sourceSettings{{Address: filepath.Join(filepath.Dir(path), "logs")}, {Address: "gs://ci", Jobs: []string{"a-*"}, Since: "2026-12-07"}}
	if diff := cmp.Diff(want, mustLoad(t, path).Sources); diff != "" {
		t.Error(diff)
	}
	t.Setenv("FLAKEHOUSE_SOURCES", "gs://a,s3://b")
	if diff := cmp.Diff([]sourceSettings{{Address: "gs://a"}, {Address: "s3://b"}}, mustLoad(t, path).Sources); diff != "" {
		t.Error(diff)
	}
}

func TestTheFileMayBeSavedOnWindows(t *testing.T) {
	text := "\ufefflake: /a\r\nheavy: all\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{text, wide} {
		if got := mustLoad(t, writeConfig(t, saved)); got.Lake != "/a" || got.Heavy != "all" {
			t.Errorf("lake %q, heavy %q", got.Lake, got.Heavy)
		}
	}
}
