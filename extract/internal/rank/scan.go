package rank

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flakehouse/flakehouse/internal/literals"
)

// phrase is one entry of the tables in phrases.go.
type phrase struct {
	text string
	// lead counts the bytes before the first letter.
	lead int
	meaning
	opensLine, endsLine, opensWord, endsWord, hasCapitals bool
}

// meaning is a hint or, where that is 0, a signal.
type meaning struct {
	signal Signal
	hint   hint
}

func parsePhrase(text string, m meaning) phrase {
	p := phrase{meaning: m, hasCapitals: text != strings.ToLower(text)}
	text, p.opensLine = strings.CutPrefix(text, "^")
	text, p.endsLine = strings.CutSuffix(text, "$")
	p.opensWord, p.endsWord = isWordByte(text[0]), isWordByte(text[len(text)-1])
	p.text = strings.Trim(text, "~")
	p.lead = slices.IndexFunc([]byte(p.text), isLetter)
	return p
}

var phrases, phraseTexts = func() (all []phrase, _ *literals.Set) {
	var texts []string
	add := func(list string, m meaning) {
		for text := range strings.SplitSeq(list, "|") {
			p := parsePhrase(text, m)
			all, texts = append(all, p), append(texts, p.text)
		}
	}
	for _, row := range signalPhrases {
		add(row.phrases, meaning{signal: row.signal})
	}
	for _, row := range hintPhrases {
		add(row.phrases, meaning{hint: row.hint})
	}
	return all, literals.New(texts...)
}()

// census counts the bytes of a line by kind.
type census struct {
	letters, digits int
	hasNonASCII     bool
}

func censusOf(text []byte) (c census) {
	var all byte
	for _, b := range text {
		all |= b
		c.letters += count(isLetter(b))
		c.digits += count(b-'0' < 10)
	}
	c.hasNonASCII = all >= utf8.RuneSelf
	return c
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// readPhrases adds the meaning of each phrase in a text.
func (l *line) readPhrases(text []byte) {
	phraseTexts.ScanBytes(text, func(found, end int) bool {
		if p := &phrases[found]; p.standsAt(text, end-len(p.text), end) {
			l.addMeaning(p.meaning, text, end-len(p.text), end)
		}
		return true
	})
}

func (p *phrase) standsAt(text []byte, start, end int) bool {
	switch first := start + p.lead; {
	case text[first]-'A' >= 26 && isLetter(byteAt(text, first-1)), // only a capital starts a word within a word
		p.opensLine && start > 0 || p.endsLine && end < len(text),
		p.opensWord && inName(byteAt(text, start-1), byteAt(text, start-2)) && !endsName(text, start),
		p.endsWord && inName(byteAt(text, end), byteAt(text, end+1)):
		return false
	}
	return !p.hasCapitals || string(text[start:end]) == p.text
}

// endsName reports whether a capital starts the last part of a dotted name, as in java.lang.AssertionError.
func endsName(text []byte, start int) bool { return text[start-1] == '.' && text[start]-'A' < 26 }
