package testrun

import (
	"regexp"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
	"github.com/flakehouse/flakehouse/internal/redact"
	"github.com/flakehouse/flakehouse/internal/signature"
)

const (
	assertionBytes = 1000
	assertionLines = 5
	mostDetails    = 30
)

// IsInformative reports whether a failure's message says more than that it failed.
func IsInformative(message string) bool {
	switch strings.TrimSpace(message) {
	case "", "Failed", "failed", "Failure", "Error", "Skipped", "Build error", "Runtime error", "No test result found":
		return false
	}
	return true
}

var (
	// fail [path/file.go:12]: from openshift-tests, or Ginkgo's [FAILED].
	failureMark  = regexp.MustCompile(`^(?:fail \[[^\]]*\]: ?|\[FAILED\] |flake: )`)
	goTestLine   = regexp.MustCompile(`^\s+\w+\.go:\d+:(?: |$)`)
	goComparison = regexp.MustCompile(`\b(?:want|wanted|[Ee]xpected|mismatch)\b`)
	testifyError = regexp.MustCompile(`\sError:(?:  |\t)`)
)

// assertionOf finds what the test complained of, without the place in its source and the dumps that follow.
func assertionOf(message, body string) string {
	text := body
	switch at := strings.LastIndex(body, "\nfail ["); {
	case strings.HasPrefix(body, "fail ["):
	case at >= 0:
		text = body[at+1:]
	case IsInformative(message) || body == "":
		text = message
	case strings.Contains(body, "--- FAIL") || strings.HasPrefix(body, "=== RUN") || goTestLine.MatchString(" "+body[:min(len(body), 100)]):
		text = GoComplaint(body)
	}
	text = strings.TrimSpace(text)
	if mark := failureMark.FindString(text[:min(len(text), 300)]); mark != "" {
		text = text[len(mark):]
	}
	return format.Clip(clean(firstThought(text)), assertionBytes)
}

func clean(text string) string { return redact.String(string(lines.Clean([]byte(text)))) }

// firstThought returns the first line, and the lines that it introduces.
func firstThought(text string) string {
	var kept []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		isAddress := strings.HasPrefix(line, "<*") && strings.HasSuffix(line, ">:")
		if line == "" || isAddress || line == "StdOut>" || line == "StdErr>" {
			continue
		}
		if line == "{" || line == "occurred" {
			break
		}
		kept = append(kept, line)
		first := kept[0]
		isGomega := strings.HasPrefix(first, "Expected") || strings.HasPrefix(first, "Timed out after") || strings.HasPrefix(first, "failed during ") && len(kept) == 1
		if len(kept) == assertionLines || !strings.HasSuffix(line, ":") && (!isGomega || strings.HasPrefix(line, "to ")) {
			break
		}
	}
	return strings.Join(kept, "\n")
}

// GoComplaint picks, among a Go test's log entries up to its FAIL line, the last that sounds like a failure, or else the last.
func GoComplaint(body string) string {
	// testify goes on after a failed assertion, and what fails later often follows from the first.
	if _, trace, found := strings.Cut(body, "Error Trace:"); found {
		if m := testifyError.FindStringIndex(trace[:min(len(trace), 4*assertionBytes)]); m != nil {
			return trace[m[1]:]
		}
	}
	complaint, offset, troubled := body, 0, false
	for line := range strings.Lines(body) {
		if strings.Contains(line, "--- FAIL") && len(complaint) < len(body) {
			break
		}
		if strings.HasPrefix(line, "panic: ") {
			return line
		}
		if strings.Contains(line, ".go:") {
			place := goTestLine.FindString(" " + strings.TrimRight(line[:min(len(line), 100)], "\n"))
			entry := strings.TrimSpace(line[max(0, len(place)-1):])
			if sounds := entry == "" || format.Trouble.In(entry) || goComparison.MatchString(entry); place != "" && (sounds || !troubled) {
				complaint, troubled = body[offset+len(place)-1:], sounds
			}
		}
		offset += len(line)
	}
	return complaint
}

// troubledLines returns the distinct lines of a failure that sound like errors. Its reason is often deep inside.
// Each has the number that lineAt gives its offset.
func troubledLines(body string, lineAt func(offset int) int64) (details []Detail) {
	var pattern []byte
	seen := map[signature.ID]bool{}
	end := 0
	for line := range strings.Lines(body) {
		if end += len(line); !format.Trouble.In(line) {
			continue
		}
		line = strings.TrimSpace(line)
		pattern = signature.AppendPattern(pattern[:0], []byte(line))
		if id := signature.Sum(pattern); !seen[id] {
			seen[id] = true
			if len(details) == mostDetails {
				// Keep the first half and the latest.
				details = append(details[:mostDetails/2], details[mostDetails/2+1:]...)
			}
			details = append(details, Detail{line, lineAt(end - 1), id})
		}
	}
	for i, line := range details {
		if details[i].Text = strings.Clone(format.Clip(clean(line.Text), format.SampleBytes)); details[i].Text != line.Text {
			details[i].id = signature.IDOf(details[i].Text)
		}
	}
	return details
}
