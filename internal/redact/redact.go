// Package redact masks secrets in log text and leaves the words around them.
package redact

import (
	"bytes"
	"slices"

	"github.com/flakehouse/flakehouse/internal/literals"
)

// Mask stands where a secret was.
const Mask = "[REDACTED]"

// extent is the half-open range of a secret. An empty one means none.
type extent struct{ from, to int }

// A trigger is a word that may announce a secret; find looks around text[start:end], where it stands.
type trigger struct {
	word string
	find func(text []byte, start, end int) extent
}

var triggerWords = func() *literals.Set {
	words := make([]string, len(triggers))
	for i, t := range triggers {
		words[i] = t.word
	}
	return literals.New(words...)
}()

// String returns s with its secrets masked.
func String(s string) string {
	if !literals.Contains(triggerWords, s) {
		return s
	}
	if masked, changed := Bytes([]byte(s)); changed {
		return string(masked)
	}
	return s
}

// Bytes returns text with its secrets masked: a copy if there were any, else text itself.
func Bytes(text []byte) (masked []byte, changed bool) {
	var secrets []extent
	covered := 0
	literals.Scan(triggerWords, text, func(word, end int) bool {
		if end <= covered {
			return true
		}
		t := &triggers[word]
		if s := t.find(text, end-len(t.word), end); s.to > s.from && !bytes.HasPrefix(text[s.from:], []byte(Mask)) {
			secrets, covered = append(secrets, s), s.to
		}
		return true
	})
	if secrets == nil {
		return text, false
	}
	slices.SortFunc(secrets, func(a, b extent) int { return a.from - b.from })
	done := 0
	for _, s := range secrets {
		if s.from >= done {
			masked = append(append(masked, text[done:s.from]...), Mask...)
		}
		done = max(done, s.to)
	}
	return append(masked, text[done:]...), true
}

// Block follows a secret that spans records: a private key, or the value that
// a pretty-printer or YAML put on the line after its name.
type Block struct{ inKey, valueNext bool }

// Open reports whether the next record may be part of such a secret.
func (b *Block) Open() bool { return b.inKey || b.valueNext }

// Bytes masks the next record of a log. clean is true where the record holds
// no secret and opens none, whatever came before it.
func (b *Block) Bytes(text []byte) (masked []byte, clean bool) {
	if b.Open() {
		body := bytes.TrimSpace(text)
		hidden := b.valueNext || isKeyBody(body)
		b.valueNext, b.inKey = false, b.inKey && hidden
		if hidden {
			return []byte(Mask), false
		}
	}
	masked, changed := Bytes(text)
	tail := bytes.TrimRight(text, " \"")
	b.inKey = bytes.Contains(text, []byte(keyMarker)) && bytes.LastIndex(text, []byte("-----BEGIN")) > bytes.LastIndex(text, []byte("-----END"))
	b.valueNext = opensBlockValue(tail)
	return masked, !changed && !b.Open()
}

func isKeyBody(line []byte) bool {
	return skip(line, 0, isBase64) == len(line) || bytes.HasPrefix(line, []byte("Proc-Type:")) || bytes.HasPrefix(line, []byte("DEK-Info:"))
}

// opensBlockValue recognises YAML such as "password: |".
func opensBlockValue(line []byte) bool {
	line = bytes.TrimSuffix(line, []byte("-"))
	if !bytes.HasSuffix(line, []byte(": |")) && !bytes.HasSuffix(line, []byte(": >")) {
		return false
	}
	name := bytes.ToLower(line[max(0, len(line)-16) : len(line)-3])
	return bytes.HasSuffix(name, []byte("password")) || bytes.HasSuffix(name, []byte("secret")) || bytes.HasSuffix(name, []byte("token"))
}
