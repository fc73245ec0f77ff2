package structured

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// headers are how the lines of an escaped log start.
var headers = []string{"level=", `time="`, `time=\"`, "INFO ", "DEBUG ", "WARNING ", "ERROR ", "FATAL "}

// CutEscaped finds a whole log within one line, as Hive and Ansible print the installer's.
// It returns that log with its newlines, and the line without it. Both are copies.
func CutEscaped(text []byte) (outer, inner []byte) {
	const shortest = 100
	if len(text) < shortest {
		return nil, nil
	}
	newline, escaped := "\n", bytes.IndexByte(text, '\n') < 0
	if escaped {
		newline = `\n`
	}
	first, rest, found := bytes.Cut(text, []byte(newline))
	if !found || !format.HasAnyPrefix(rest, headers...) {
		return nil, nil
	}
	start := startOfLog(first)
	end := len(text)
	if escaped {
		length, _ := closingQuote(text[max(start-1, 0):])
		end = max(start-1, 0) + length
	} else if last := bytes.LastIndexByte(text, '\n'); !format.HasAnyPrefix(text[last+1:], headers...) && format.HasPrefix(text[last+1:], " ") {
		end = last
	}
	if start == 0 || end <= len(first) {
		return nil, nil
	}
	if inner = bytes.Clone(text[start:end]); escaped {
		inner = appendUnquoted(nil, inner)
	}
	return append(append(bytes.Clone(text[:start]), "[…]"...), text[end:]...), inner
}

// startOfLog returns where the first header stands behind a quote or a colon, or 0.
func startOfLog(line []byte) int {
	for at := 2; at < len(line); at++ {
		if (line[at-1] == '"' || line[at-1] == ' ' && line[at-2] == ':') && format.HasAnyPrefix(line[at:], headers...) {
			return at
		}
	}
	return 0
}
