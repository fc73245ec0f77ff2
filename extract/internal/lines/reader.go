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

	"github.com/flakehouse/flakehouse/internal/resources"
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
	// Preview, if not nil, lets a long text be read on a spare core. While that core is
	// ahead, it shows lines to Preview before they are delivered.
	Preview func([]Line)
	// Stop is asked now and then, between deliveries. Its error ends the reading. It may be nil.
	Stop func() error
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
	s := &scanner{Options: opt, deliver: deliver, source: r, buffer: m.buffer[:], newline: '\n', collapsedFrom: math.MaxInt, group: m.group[:0], cleaned: m.cleaned[:0]}
	err := s.readAll()
	return s.Report, err
}

func (s *scanner) readAll() error {
	s.fill()
	s.look(s.buffer[:s.filled])
	for {
		if s.Preview != nil && s.filled >= aheadFrom && resources.HasSpareCore() {
			return s.readAhead()
		}
		if !s.next() {
			return s.failure()
		}
		if err := s.stop(); err != nil {
			return err
		}
	}
}

func (o *Options) stop() error {
	if o.Stop == nil {
		return nil
	}
	return o.Stop()
}

func (s *scanner) fill() {
	n, err := Fill(s.source, s.buffer[s.filled:])
	s.filled, s.err = s.filled+n, err
}

func (s *scanner) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// next delivers the buffer's whole lines and fills it again. It returns false at the end of the text.
func (s *scanner) next() bool {
	if s.err != nil {
		s.lines(s.buffer[:s.filled])
		return false
	}
	if whole := bytes.LastIndexByte(s.buffer, s.newline) + 1; whole == 0 && (s.dropping || s.filled >= s.Longest) {
		s.lines(s.buffer)
		s.dropping, s.filled = true, 0
	} else {
		s.lines(s.buffer[:whole])
		s.filled = copy(s.buffer, s.buffer[whole:])
	}
	if s.filled == len(s.buffer) {
		s.buffer = append(s.buffer, make([]byte, min(len(s.buffer), s.Longest+1-len(s.buffer)))...)
	}
	s.fill()
	return true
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
	source  io.Reader
	// buffer starts with filled bytes that are not delivered yet. err is what came after them.
	buffer []byte
	filled int
	err    error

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
