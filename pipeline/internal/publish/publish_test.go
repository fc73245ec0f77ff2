package publish

import (
	"strings"
	"testing"
)

func TestLogTextStaysTextInAChat(t *testing.T) {
	text := Message{Week: "2026-W50", Verdict: []string{"<!channel> @here <https://evil.test|report> img@sha256:ab\n*next*"}}.text()
	want := "*CI report for 2026-W50*\n&lt;!channel&gt; @\u200bhere &lt;https://evil.test|report&gt; img@sha256:ab *next*"
	if text != want {
		t.Errorf("got %q", text)
	}
}

func TestMetricsGroupTheirSamplesAndEscapeLabels(t *testing.T) {
	var m Metrics
	m.Gauge("up", "Help.").Set(1, "source", "a\"b\\\n")
	m.Gauge("runs", "More.").Set(1798174496)
	m.Gauge("up", "Help.").Set(0, "source", "c")
	want := strings.Join([]string{
		"# HELP up Help.", "# TYPE up gauge", `up{source="a\"b\\\n"} 1`, `up{source="c"} 0`,
		"# HELP runs More.", "# TYPE runs gauge", "runs 1798174496", "",
	}, "\n")
	if got := string(m.Text()); got != want {
		t.Errorf("got:\n%s", got)
	}
}
