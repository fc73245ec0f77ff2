// Package literals finds many fixed strings in one pass, ignoring ASCII case.
// It stands in front of secrets and rules, so that no regular expression has
// to see every line.
package literals

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"
)

const (
	// A word is looked up by its last bytes. Most places in a text have the ending of no word.
	endingBytes = 4
	filterBits  = 16
	groupBits   = 11
)

// Set holds the words. It is safe for concurrent use.
type Set struct {
	// filter marks the hashes of the words' endings.
	filter [1 << filterBits]uint8
	// entries are sorted by the first bits of that hash, and groups has the offset of each value of those.
	entries []entry
	groups  [1<<groupBits + 1]uint32
	words   []string
}

type entry struct {
	// tail has the word's last bytes, up to eight, with the bits that mask keeps.
	tail, mask uint64
	word       uint32
	group      uint32
}

// lowBits are five bits of each byte. They ignore case, and a word of three bytes has only 32 endings.
const lowBits = 0x1f1f1f1f1f1f1f1f

func hashOf(ending uint32) uint32 {
	const scatter = 0x9e3779b1
	return ending & (lowBits >> 32) * scatter >> (32 - filterBits)
}

func fourBytes(text string) uint32 {
	_ = text[3]
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
}

// tailOf returns the last eight bytes of a text as a little-endian number, with zeros before a shorter one.
func tailOf(text string) (tail uint64) {
	if n := len(text); n >= 8 {
		return uint64(fourBytes(text[n-8:])) | uint64(fourBytes(text[n-4:]))<<32
	}
	for i := range len(text) {
		tail = tail>>8 | uint64(text[i])<<56
	}
	return tail
}

// New builds the set. Words must not be empty.
func New(words ...string) *Set {
	s := &Set{words: words}
	for id, word := range words {
		s.add(id, word)
	}
	slices.SortStableFunc(s.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(len(words[b.word]), len(words[a.word])))
	})
	for _, e := range s.entries {
		s.groups[e.group+1]++
	}
	for i := range s.groups[1:] {
		s.groups[i+1] += s.groups[i]
	}
	return s
}

func (s *Set) add(id int, word string) {
	e := entry{word: uint32(id), tail: tailOf(word) & lowBits, mask: lowBits << (8 * max(0, 8-len(word)))}
	// Any bytes may stand before a short word.
	var inGroup [1 << groupBits]bool
	for n := range uint32(1) << (5 * max(0, endingBytes-len(word))) {
		before := n&31 | n>>5&31<<8 | n>>10<<16
		hash := hashOf(uint32(e.tail>>32) | before)
		s.filter[hash] = 1
		if e.group = hash >> (filterBits - groupBits); !inGroup[e.group] {
			inGroup[e.group], s.entries = true, append(s.entries, e)
		}
	}
}

// Scan calls found with the index of each word in text and the offset just past it, until
// found returns false. Words come in order of that offset, and then the longest first.
func (s *Set) Scan(text string, found func(word, end int) bool) {
	for end := 1; end <= len(text); end++ {
		if end >= endingBytes {
			end += s.skip(text[end-endingBytes:])
		}
		tail := tailOf(text[:end])
		group := hashOf(uint32(tail>>32)) >> (filterBits - groupBits)
		for _, e := range s.entries[s.groups[group]:s.groups[group+1]] {
			if tail&e.mask == e.tail && endsWith(text[:end], s.words[e.word]) && !found(int(e.word), end) {
				return
			}
		}
	}
}

// skip returns the offset of the first four bytes that may end a word, or else that of the last four.
func (s *Set) skip(text string) (at int) {
	for filter := &s.filter; at+12 <= len(text); at += 8 { // eight offsets for one branch
		t := text[at : at+12]
		marks := filter[hashOf(fourBytes(t[7:]))]
		marks = 2*marks + filter[hashOf(fourBytes(t[6:]))]
		marks = 2*marks + filter[hashOf(fourBytes(t[5:]))]
		marks = 2*marks + filter[hashOf(fourBytes(t[4:]))]
		marks = 2*marks + filter[hashOf(fourBytes(t[3:]))]
		marks = 2*marks + filter[hashOf(fourBytes(t[2:]))]
		marks = 2*marks + filter[hashOf(fourBytes(t[1:]))]
		if marks = 2*marks + filter[hashOf(fourBytes(t))]; marks != 0 {
			return at + bits.TrailingZeros8(marks)
		}
	}
	for at+endingBytes < len(text) && s.filter[hashOf(fourBytes(text[at:]))] == 0 {
		at++
	}
	return at
}

func endsWith(text, word string) bool {
	if len(text) < len(word) {
		return false
	}
	text = text[len(text)-len(word):]
	for i := range len(word) {
		if lower(text[i]) != lower(word[i]) {
			return false
		}
	}
	return true
}

func lower(b byte) byte {
	if b-'A' < 26 {
		b += 'a' - 'A'
	}
	return b
}

// In reports whether text holds any word of the set.
func (s *Set) In(text string) (held bool) {
	s.Scan(text, func(int, int) bool {
		held = true
		return false
	})
	return held
}

// ScanBytes is Scan without a copy of the text.
func (s *Set) ScanBytes(text []byte, found func(word, end int) bool) { s.Scan(view(text), found) }

// InBytes is In without a copy of the text.
func (s *Set) InBytes(text []byte) bool { return s.In(view(text)) }

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
