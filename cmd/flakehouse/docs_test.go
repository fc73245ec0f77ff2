package main

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

func readRepoFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEverySettingIsDocumented(t *testing.T) {
	doc := readRepoFile(t, "docs/configuration.md")
	for _, key := range slices.Sorted(maps.Keys(settingValues(defaultSettings()))) {
		if !strings.Contains(doc, "`"+key+"`") && !strings.HasPrefix(key, "thresholds.") { // those are in statistics.md
			t.Errorf("docs/configuration.md lacks `%s`", key)
		}
	}
}

func TestTheExampleSettingsLoad(t *testing.T) {
	examples := []string{readRepoFile(t, "flakehouse.example.yaml")}
	for document := range strings.SplitSeq(readRepoFile(t, "deploy/cronjob.yaml"), "\n---\n") {
		var object struct{ Data map[string]string }
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		if text, ok := object.Data[defaultConfigFile]; ok {
			examples = append(examples, text)
		}
	}
	if len(examples) != 2 {
		t.Fatal("the CronJob has no settings")
	}
	for _, text := range examples {
		if sources, _, err := mustLoad(t, writeConfig(t, text)).nightlySources(time.Now()); err != nil || sources[0].Since.IsZero() {
			t.Errorf("sources %v, %v", sources, err)
		}
	}
}
