// Package redact masks secrets in log text and leaves the words around them.
//
// One pass looks for trigger words, and only the text around a trigger is examined.
// There is a file for each kind of secret: named values, headers, URLs, command
// lines, keys and base64, and tokens with a known prefix.
package redact

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/flakehouse/flakehouse/internal/literals"
)

// Mask stands where a secret was.
const Mask = "[REDACTED]"

// String returns s with its secrets masked.
func String(s string) string {
	found := scan{text: s}
	found.run(patternsInUse.Load())
	if found.secrets == nil {
		return s
	}
	return string(found.masked())
}

// Block masks the records of one log in order, and so follows a secret that spans
// records, such as a private key or a value on the line after its name.
type Block struct {
	// Watch, if not nil, has other words to look for in the same pass.
	Watch *Watchlist

	scan     scan
	patterns *patternSet
	started  bool
}

// Watchlist holds words that are no secrets, and that a caller would otherwise scan each record for again.
type Watchlist struct{ afterTriggers *literals.Set }

// NewWatchlist returns a list of words, which are found in either case.
func NewWatchlist(words []string) *Watchlist {
	return &Watchlist{literals.New(append(wordsOf(triggers), words...)...)}
}

// SawListed reports whether the last record, if it was clean, has a word of the watchlist.
func (b *Block) SawListed() bool { return b.scan.sawListed }

// Open reports whether the next record may be part of such a secret.
func (b *Block) Open() bool { return b.scan.opener != "" }

// Salt differs with the user's patterns that the block applies, and is 0 with none. Whoever
// remembers clean records by their hash must mix it in.
func (b *Block) Salt() uint64 {
	if !b.started {
		b.patterns, b.started = patternsInUse.Load(), true
	}
	if b.patterns == nil {
		return 0
	}
	return b.patterns.salt
}

// Bytes masks the next record. clean is true where the record holds no secret
// and opens none, whatever came before it.
func (b *Block) Bytes(text []byte) (masked []byte, clean bool) {
	b.Salt()
	s, continues := &b.scan, b.Open()
	if continues {
		*s = scan{text: s.opener + "\n" + string(text), start: len(s.opener) + 1}
	} else {
		*s = scan{text: unsafe.String(unsafe.SliceData(text), len(text))} // not kept past this call
	}
	s.watch = b.Watch
	s.run(b.patterns)
	if s.secrets != nil {
		text = s.masked()
	}
	s.text = ""
	return text, !continues && s.secrets == nil && !b.Open()
}

// extent is a half-open range of the text.
type extent struct{ from, to int }

// scan is the search of one text.
type scan struct {
	text string
	// start is where the record begins. Before it stands the opener that the last record left.
	start   int
	secrets []extent
	// latest is the secret that was found last. Triggers within it are passed over.
	latest extent
	// opener, put on the line before the next record, lets a secret that is under way be found there.
	opener string
	// depth counts the layers of base64 that were undone to get this text.
	depth int

	watch     *Watchlist
	sawListed bool
}

// A trigger is a word that may announce a secret; find looks around text[start:end], where it stands.
type trigger struct {
	word string
	find finder
}

type finder func(s *scan, start, end int)

func each(find finder, words ...string) []trigger {
	list := make([]trigger, len(words))
	for i, word := range words {
		list[i] = trigger{word, find}
	}
	return list
}

var (
	triggers     []trigger
	triggerWords *literals.Set
)

// Finders run scans of their own, which an initialiser's expression may not.
func init() {
	triggers = slices.Concat(nameTriggers, headerTriggers, urlTriggers, commandTriggers(), keyTriggers, tokenTriggers)
	triggerWords = literals.New(wordsOf(triggers)...)
}

func wordsOf(triggers []trigger) []string {
	words := make([]string, len(triggers))
	for i, t := range triggers {
		words[i] = t.word
	}
	return words
}

func (s *scan) run(patterns *patternSet) {
	words := triggerWords
	if s.watch != nil {
		words = s.watch.afterTriggers
	}
	words.Scan(s.text, func(word, end int) bool {
		if word >= len(triggers) {
			s.sawListed = true
		} else if t := &triggers[word]; end-len(t.word) < s.latest.from || end > s.latest.to {
			t.find(s, end-len(t.word), end)
		}
		return true
	})
	s.findBase64()
	if patterns != nil {
		patterns.find(s)
	}
}

// hide notes a secret. Text that was masked before stays as it is.
func (s *scan) hide(from, to int) {
	if from = max(from, s.start); from < to && s.text[from:to] != Mask {
		s.latest = extent{from, to}
		s.secrets = append(s.secrets, s.latest)
	}
}

func (s *scan) open(opener string) { s.opener = strings.Clone(opener) }

func (s *scan) masked() []byte {
	slices.SortFunc(s.secrets, func(a, b extent) int { return a.from - b.from })
	masked, done := make([]byte, 0, len(s.text)-s.start+len(Mask)), s.start
	for i, secret := range s.secrets {
		if secret.from > done || i == 0 {
			masked = append(append(masked, s.text[done:secret.from]...), Mask...)
		}
		done = max(done, secret.to)
	}
	return append(masked, s.text[done:]...)
}
