package tools

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

const keyBits = 12

// Set finds the patterns that may match a text by its first bytes. It is safe for concurrent use.
type Set struct {
	// slots holds an index into buckets, or 0 where no pattern starts so.
	slots   [1 << keyBits]uint16
	buckets [][]entry
	// byLevel are the patterns that start with no fixed text.
	byLevel []*Pattern
}

type entry struct {
	prefix  []byte
	pattern *Pattern
}

// NewSet returns the user's tools and the built-in ones. One of the user's replaces the built-in one of its name.
func NewSet(own []*Tool) *Set {
	s := &Set{buckets: make([][]entry, 1)}
	kept := slices.DeleteFunc(slices.Clone(BuiltIn()), func(t *Tool) bool { return named(own, t.Name) != nil })
	for _, tool := range slices.Concat(own, kept) {
		for _, group := range tool.groups() {
			for _, p := range group.patterns {
				s.add(p)
			}
		}
	}
	return s
}

func (s *Set) add(p *Pattern) {
	if p.prefixes == nil {
		s.byLevel = append(s.byLevel, p)
	}
	for _, prefix := range p.prefixes {
		slot := &s.slots[key([]byte(prefix))]
		if *slot == 0 {
			*slot, s.buckets = uint16(len(s.buckets)), append(s.buckets, nil)
		}
		s.buckets[*slot] = append(s.buckets[*slot], entry{[]byte(prefix), p})
	}
}

func key(text []byte) uint32 {
	const lowerCase, scatter = 0x20202020, 0x9e3779b1
	return (binary.LittleEndian.Uint32(text) | lowerCase) * scatter >> (32 - keyBits)
}

func (s *Set) candidates(text []byte) []entry {
	if len(text) < keyBytes {
		return nil
	}
	return s.buckets[s.slots[key(text)]]
}

func (e *entry) starts(text []byte) bool {
	return len(text) >= len(e.prefix) && bytes.EqualFold(text[:len(e.prefix)], e.prefix)
}

func (p *Pattern) fits(l *format.Line) bool {
	return (p.Level == "" || p.Level == l.Level) && (p.Unit == "" || p.Unit == string(l.Component))
}
