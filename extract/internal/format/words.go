package format

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/literals"
)

// TroubleWords are those that errors use. Level is no guide: cloud errors are logged at debug and pull errors at info.
var TroubleWords = []string{
	"error", "err=", "fail", "fatal", "panic", "exception", "traceback", "denied", "refused", "forbidden", "unauthorized", "not authorized",
	"unable", "cannot", "can't", "could not", "couldn't", "didn't", "did not", "does not", "doesn't", "not found", "no such", "no route",
	"timed out", "timeout", "deadline", "exceed", "exhausted", "insufficient", "over quota", "too many", "toomany", "throttl", "invalid", "expired",
	"unknown", "unbound", "undefined", "unreachable", "unavailable", "not available", "not ready", "not allowed", "not supported", "unsupported",
	"killed", "out of memory", "oom", "no space", "evicted", "backoff", "back-off", "x509", "abort", "interrupt", "missing", "already exists",
	"no valid", "not enough", "not satisfiable", "not defined", "stopped posting", "no matching", "segmentation", "rate limit", "cancel",
	"degraded", "clusteroperator/",
}

// Trouble finds those words.
var Trouble = literals.New(TroubleWords...)

// LevelOf maps the many spellings of a level, in either case. It returns "" for any other word.
func LevelOf(word []byte) table.Level {
	var lower [8]byte
	if len(word) > len(lower) {
		return ""
	}
	for i, b := range word {
		lower[i] = b | 0x20
	}
	switch string(lower[:len(word)]) {
	case "info", "notice":
		return table.Info
	case "debug", "debu", "trace", "trac":
		return table.Debug
	case "warning", "warn":
		return table.Warning
	case "error", "erro", "err":
		return table.Error
	case "fatal", "fata", "panic", "pani", "dpanic", "critical", "crit":
		return table.Fatal
	}
	return ""
}

// IsGrave reports whether the level is error or fatal.
func IsGrave(level table.Level) bool { return level == table.Error || level == table.Fatal }

// IsTrouble reports whether the level is warning or above.
func IsTrouble(level table.Level) bool { return level == table.Warning || IsGrave(level) }

// HasPrefix reports whether text starts with prefix. It does not allocate.
func HasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// HasAnyPrefix reports whether text starts with one of the prefixes, which must not be empty.
func HasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) > 0 && text[0] == prefix[0] && HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// Contains reports whether text contains part.
func Contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// HasSuffix reports whether text ends with suffix.
func HasSuffix(text []byte, suffix string) bool { return bytes.HasSuffix(text, []byte(suffix)) }

// Word splits text at its first space.
func Word(text []byte) (word, rest []byte) {
	if i := bytes.IndexByte(text, ' '); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}

// Unindent drops leading spaces and tabs.
func Unindent(text []byte) []byte {
	i := 0
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return text[i:]
}

// Indented reports whether text starts with a space or a tab.
func Indented(text []byte) bool { return len(text) > 0 && (text[0] == ' ' || text[0] == '\t') }

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// FirstBytes is a set of bytes, with which a watcher turns most lines away in one step.
type FirstBytes [256]bool

// NewFirstBytes returns the set of the bytes of a text.
func NewFirstBytes(bytes string) *FirstBytes {
	var set FirstBytes
	for _, b := range []byte(bytes) {
		set[b] = true
	}
	return &set
}

// Of reports whether text starts with a byte of the set.
func (s *FirstBytes) Of(text []byte) bool { return len(text) > 0 && s[text[0]] }
