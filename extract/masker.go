package extract

import (
	"bytes"
	"sync"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/internal/redact"
	"github.com/flakehouse/flakehouse/internal/signature"
)

var troubleWatchlist = sync.OnceValue(func() *redact.Watchlist { return redact.NewWatchlist(format.TroubleWords) })

// masker masks the records of one log in order, and gives each its signature.
type masker struct {
	secrets redact.Block
	cache   *lineCache
	// salt keeps apart what was learned under other patterns for secrets, or other installers.
	salt    uint64
	pattern []byte
}

// reset readies the masker for the next log.
func (m *masker) reset(installers *Installers) {
	m.secrets, m.cache = redact.Block{Watch: troubleWatchlist()}, knownLines()
	m.salt = m.secrets.Salt() ^ xxh3.HashString(installers.Digest())
}

// lookup is a message's place in the cache, and what was found there.
type lookup struct {
	key uint64
	facts
	found bool
}

func (m *masker) key(text []byte) uint64 { return xxh3.Hash(text) ^ m.salt }

// lookUpAll looks up lines by their keys. Nearly every entry must come from main memory, and loads that stand together wait together.
func (m *masker) lookUpAll(lines []line) {
	for i := range lines {
		m.cache.warm(lines[i].key)
	}
	for i := range lines {
		lines[i].facts, lines[i].found = m.cache.load(lines[i].key)
	}
}

// lookUp is for a text that is no line of the log, and so has no cues of its own.
func (m *masker) lookUp(text []byte) lookup {
	k := lookup{key: m.key(text)}
	if k.facts, k.found = m.cache.load(k.key); !k.found {
		k.cues = allSleepers
	}
	return k
}

// mask returns a record's text with its secrets masked, and completes the facts of its lookup.
func (m *masker) mask(text []byte, k *lookup) []byte {
	if k.found && !m.secrets.Open() {
		return text
	}
	return m.learn(text, k)
}

func (m *masker) learn(text []byte, k *lookup) []byte {
	// Lines are valid when read, but a parser may cut a damaged one in the middle of a character.
	valid := utf8.Valid(text)
	if !valid {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	message, clean := m.secrets.Bytes(text)
	m.pattern = signature.AppendPattern(m.pattern[:0], message)
	k.id = signature.Sum(m.pattern)
	if !clean || !valid {
		// A word of trouble may have been part of the secret.
		k.troubled = format.Trouble.InBytes(message)
		return message
	}
	k.troubled = m.secrets.SawListed()
	m.cache.store(k.key, k.facts)
	return message
}
