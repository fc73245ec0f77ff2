// Package lines turns a log as people saved it into clean lines: no colour
// codes, carriage returns or invalid UTF-8, and newlines back where they were lost.
package lines

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
)

const bufferBytes = 256 << 10

type memory struct {
	group   [GroupSize]Line
	cleaned [16 << 10]byte
	buffer  [bufferBytes]byte
}

var memories = sync.Pool{New: func() any { return new(memory) }}

// Options say how to read.
type Options struct {
	// Longest bounds a line; the rest of a longer one is dropped and counted.
	Longest int
	// Splitter puts lost newlines back. It may be nil.
	Splitter *Splitter
}

// Line is one clean line. Lines that were split apart share their number.
type Line struct {
	Text []byte
	// Raw is the line as it was read, or nil where that was clean.
	Raw    []byte
	Number int64
	// IsRed is true where Raw sets the text or its background to red.
	IsRed bool
}

// GroupSize is the most lines that are delivered at once.
const GroupSize = 32

// Report says what was done to the text.
type Report struct {
	// Cut counts the lines that were longer than Options.Longest.
	Cut int
	// Resplit is true where newlines were put back.
	Resplit bool
}

// Read delivers the lines of r in groups, which deliver must not keep. On an error it first delivers what it has.
func Read(r io.Reader, opt Options, deliver func([]Line)) (Report, error) {
	m := memories.Get().(*memory)
	defer memories.Put(m)
	s := scanner{Options: opt, deliver: deliver, newline: '\n', collapsedFrom: math.MaxInt, group: m.group[:0], cleaned: m.cleaned[:0]}
	buffer, filled := m.buffer[:], 0
	for first := true; ; first = false {
		n, err := Fill(r, buffer[filled:])
		filled += n
		if first {
			s.look(buffer[:filled])
		}
		if err != nil {
			s.lines(buffer[:filled])
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return s.Report, err
		}
		whole := bytes.LastIndexByte(buffer, s.newline) + 1
		if whole == 0 && (s.dropping || filled >= opt.Longest) {
			s.lines(buffer)
			s.dropping, filled = true, 0
			continue
		}
		s.lines(buffer[:whole])
		filled = copy(buffer, buffer[whole:])
		if filled == len(buffer) {
			buffer = append(buffer, make([]byte, min(len(buffer), opt.Longest+1-len(buffer)))...)
		}
	}
}

// Fill differs from io.ReadFull in keeping a clean end apart from a truncated stream.
func Fill(r io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = r.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

type scanner struct {
	Options
	Report
	deliver func([]Line)
	newline byte
	number  int64
	// A line of collapsedFrom bytes is most of the log, and may have lost its newlines.
	collapsedFrom int
	// dropping is true within the rest of a line that was too long.
	dropping bool
	// group holds the lines that are not delivered yet, and cleaned the text of those that needed it.
	group   []Line
	cleaned []byte
}

// A collapsed log may still have a title above it and a remark below.
const collapsedLines = 6

func (s *scanner) look(head []byte) {
	newlines := bytes.Count(head, []byte("\n"))
	if newlines == 0 && bytes.Count(head, []byte("\r"))-bytes.Count(head, []byte("\r ")) > 1 {
		s.newline = '\r'
		return
	}
	if s.Splitter != nil && newlines <= collapsedLines {
		s.collapsedFrom = len(head) / 2
	}
}

func (s *scanner) lines(chunk []byte) {
	if len(chunk) == 0 {
		return
	}
	if s.dropping {
		end := bytes.IndexByte(chunk, s.newline)
		if end < 0 {
			return
		}
		s.dropping, chunk = false, chunk[end+1:]
	}
	controls, oddities := hasControls(chunk), hasOddities(chunk)
	for len(chunk) > 0 {
		text := chunk
		if end := bytes.IndexByte(chunk, s.newline); end >= 0 {
			text, chunk = chunk[:end], chunk[end+1:]
		} else {
			chunk = nil
		}
		s.number++
		if len(text) >= s.Longest {
			s.Cut++
			text, oddities = text[:s.Longest], true
		}
		s.line(text, controls, oddities)
	}
	s.flush()
}

func (s *scanner) add(text, raw []byte, isRed bool) {
	s.group = s.group[:len(s.group)+1]
	l := &s.group[len(s.group)-1]
	if l.Text, l.Raw, l.Number, l.IsRed = text, raw, s.number, isRed; len(s.group) == GroupSize {
		s.flush()
	}
}

func (s *scanner) flush() {
	if len(s.group) > 0 {
		s.deliver(s.group)
	}
	s.group, s.cleaned = s.group[:0], s.cleaned[:0]
}

// line is told what the chunk around it holds, so that most lines need no look of their own.
func (s *scanner) line(text []byte, controls, oddities bool) {
	if s.number <= collapsedLines+1 && len(text) >= s.collapsedFrom && s.resplit(text) {
		return
	}
	for controls && len(text) > 0 && text[len(text)-1] == '\r' {
		text = text[:len(text)-1]
	}
	if isDirty := controls && hasControls(text) || oddities && hasOddities(text); !isDirty {
		s.add(text, nil, false)
		return
	}
	start := len(s.cleaned)
	cleaned, isRed := appendClean(s.cleaned, text)
	s.cleaned = cleaned
	s.add(slices.Clip(cleaned[start:]), text, isRed)
}

func (s *scanner) resplit(text []byte) bool {
	// A carriage return before a space was half of a Windows line end.
	pieces := s.Splitter.Split(Clean(bytes.ReplaceAll(text, []byte("\r "), []byte(" "))))
	for _, piece := range pieces {
		s.add(piece, nil, false)
	}
	s.Resplit = s.Resplit || pieces != nil
	return pieces != nil
}
