package format

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/redact"
	"github.com/flakehouse/flakehouse/internal/signature"
)

const (
	// SampleBytes bounds the text kept of one record.
	SampleBytes = 6000
	// A file that shows more distinct clues than this keeps the gravest and latest.
	cluesPerFile = 2000
)

// Clue is a clue of trouble: a row of evidence before the run is settled.
type Clue struct {
	ID                       signature.ID
	Role                     table.Role
	Level                    table.Level
	Component, State, Reason string
	Text                     string
	Line, LastLine           int64
	LastRecord, LastTime     int64
	Count                    int64
	Position                 int64
	// Fault says that the run failed, unless it recovered.
	Fault bool
	// IsLastWord is true where it is a verdict only because its log or command ends on it.
	IsLastWord bool
	Recovered  bool
	Aside      bool
}

// Again counts another sight of a clue of the current segment and returns it, or nil if it is new.
func (f *File) Again(id signature.ID, line, at int64) *Clue {
	clue := f.current.index[uint64(id)]
	if clue != nil {
		clue.Count++
		clue.LastLine, clue.LastRecord, clue.LastTime = line, f.Events, max(at, clue.LastTime)
	}
	return clue
}

// AddClue adds a log record, already masked and with its ID, to the current segment.
func (f *File) AddClue(clue *Clue) {
	s := f.current
	if s.index == nil {
		s.index = map[uint64]*Clue{}
	}
	s.index[uint64(clue.ID)] = clue
	f.add(s, clue)
}

// Note adds a clue that a parser made from structure. in is a segment of this
// file, or nil for the current one.
func (f *File) Note(in *Segment, clue *Clue) {
	clue.Text = redact.String(strings.ToValidUTF8(clue.Text, "\uFFFD"))
	f.NoteMasked(in, clue)
}

// NoteMasked is Note for a text that is valid and masked already.
func (f *File) NoteMasked(in *Segment, clue *Clue) {
	if clue.ID == 0 {
		clue.ID = signature.IDOf(clue.Text)
	}
	f.add(cmp.Or(in, f.current), clue)
}

func (f *File) add(s *Segment, clue *Clue) {
	f.Run.clues++
	clue.Position, clue.LastRecord, clue.Count = f.Run.clues, f.Events, max(clue.Count, 1)
	clue.LastLine, clue.Text = max(clue.LastLine, clue.Line), Clip(clue.Text, SampleBytes)
	if s.Clues = append(s.Clues, clue); len(s.Clues) == 1 {
		f.Segments = append(f.Segments, s)
	}
	if f.clues++; f.clues > cluesPerFile {
		f.Thin(cluesPerFile / 2)
	}
}

// Clues returns how many clues the file holds.
func (f *File) Clues() int { return f.clues }

// Thin keeps at most that many clues: the gravest, and among equals the latest.
func (f *File) Thin(keep int) {
	if f.clues <= keep {
		return
	}
	var all []*Clue
	for _, s := range f.Segments {
		all = append(all, s.Clues...)
	}
	slices.SortFunc(all, func(a, b *Clue) int {
		return cmp.Or(cmp.Compare(b.gravity(), a.gravity()), cmp.Compare(b.LastLine, a.LastLine), cmp.Compare(a.Position, b.Position))
	})
	for _, clue := range all[keep:] {
		clue.Count = 0
	}
	for _, s := range f.Segments {
		s.Clues = slices.DeleteFunc(s.Clues, func(clue *Clue) bool {
			if clue.Count == 0 {
				delete(s.index, uint64(clue.ID))
			}
			return clue.Count == 0
		})
	}
	f.Segments = slices.DeleteFunc(f.Segments, func(s *Segment) bool { return len(s.Clues) == 0 })
	f.clues = keep
}

func (s *Clue) gravity() int {
	switch {
	case s.Recovered:
		return 0
	case s.Fault || s.Role != table.RoleLog && s.Role != table.RoleTestBody:
		return 2
	}
	return 1
}

// Clip shortens text to about limit bytes. It keeps both ends, since a chain of errors ends in its cause.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := limit/2, len(text)-limit/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + " […] " + text[tail:]
}
