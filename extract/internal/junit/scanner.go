package junit

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// scanner reads just enough XML. With encoding/xml an ingest whose runs have JUnit reports takes up to 13%
// more CPU time, and that library stops at the control characters and invalid UTF-8 that test output is full of.
type scanner struct {
	r *bufio.Reader
	// line is that of the next byte; tagLine that of the last tag.
	line, tagLine int64
	longest       int
	latin1        bool

	tag []byte
	// text gathers character data while keepText is set.
	text     []byte
	keepText bool
}

// element is a start or end tag. Its bytes are valid until the next is read.
type element struct {
	name, attributes []byte
	closing, empty   bool
}

// Of a longer failure, the start and the end are kept.
const longestText = 1 << 20

var errTagTooLong = errors.New("one XML tag is too long (limits.line_bytes)")

// next returns the next element, or io.EOF.
func (s *scanner) next() (element, error) {
	for {
		if err := s.characters(); err != nil {
			return element{}, err
		}
		s.tagLine = s.line
		ahead, _ := s.r.Peek(len("![CDATA["))
		var err error
		switch {
		case format.HasPrefix(ahead, "![CDATA["):
			_, _ = s.r.Discard(len(ahead))
			err = s.until("]]>", s.keepText)
		case format.HasPrefix(ahead, "!--"):
			err = s.until("-->", false)
		default:
			if err = s.readTag(); err == nil && s.tag[0] != '?' && s.tag[0] != '!' {
				return s.element(), nil
			}
			if format.HasPrefix(s.tag, "?xml") {
				declared := strings.ToLower(s.attribute(s.tag[len("?xml"):], "encoding"))
				s.latin1 = declared == "iso-8859-1" || declared == "windows-1252"
			}
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return element{}, err
		}
	}
}

// piece reads up to and including delimiter, or as much as is buffered.
func (s *scanner) piece(delimiter byte) (piece []byte, found bool, err error) {
	piece, err = s.r.ReadSlice(delimiter)
	s.line += int64(bytes.Count(piece, []byte("\n")))
	if errors.Is(err, bufio.ErrBufferFull) {
		return piece, false, nil
	}
	return piece, err == nil, err
}

func (s *scanner) characters() error {
	start := len(s.text)
	for {
		piece, found, err := s.piece('<')
		if s.keepText {
			start = s.keep(bytes.TrimSuffix(piece, []byte("<")), start)
		}
		if found || err != nil {
			if bytes.IndexByte(s.text[start:], '&') >= 0 {
				s.text = append(s.text[:start], html.UnescapeString(string(s.text[start:]))...)
			}
			return err
		}
	}
}

// keep appends to the text, dropping its middle once it is too long. It returns where offset has moved to.
func (s *scanner) keep(piece []byte, offset int) int {
	if s.text = append(s.text, piece...); len(s.text) > 2*longestText {
		const half = longestText / 2
		s.text = append(s.text[:half], s.text[len(s.text)-half:]...)
		return min(offset, half)
	}
	return offset
}

func (s *scanner) until(end string, keep bool) error {
	var last []byte
	for {
		piece, _, err := s.piece('>')
		if keep {
			s.keep(piece, 0)
		}
		last = append(last[max(0, len(last)-len(end)):], piece[max(0, len(piece)-len(end)):]...)
		if format.HasSuffix(last, end) {
			if keep {
				s.text = s.text[:len(s.text)-len(end)]
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// readTag reads to the first ">" that is not within quotes.
func (s *scanner) readTag() error {
	s.tag = s.tag[:0]
	var quote byte
	for {
		piece, found, err := s.piece('>')
		s.tag = append(s.tag, piece...)
		quote = openQuote(piece, quote)
		switch {
		case found && quote == 0:
			return nil
		case err != nil:
			return err
		case len(s.tag) > s.longest:
			return errTagTooLong
		}
	}
}

// openQuote returns the quote that is open after text, given the one that was before it.
func openQuote(text []byte, quote byte) byte {
	for len(text) > 0 {
		if quote != 0 {
			end := bytes.IndexByte(text, quote)
			if end < 0 {
				break
			}
			text, quote = text[end:], 0
		} else if text[0] == '"' || text[0] == '\'' {
			quote = text[0]
		}
		text = text[1:]
	}
	return quote
}

func (s *scanner) element() (e element) {
	tag := s.tag[:len(s.tag)-1]
	tag, e.closing = bytes.CutPrefix(tag, []byte("/"))
	tag, e.empty = bytes.CutSuffix(tag, []byte("/"))
	end := 0
	for end < len(tag) && tag[end] > ' ' {
		end++
	}
	e.name, e.attributes = tag[bytes.IndexByte(tag[:end], ':')+1:end], tag[end:]
	return e
}

func eachAttribute(attributes []byte, each func(name, value []byte)) {
	for {
		name, rest, found := bytes.Cut(attributes, []byte("="))
		if rest = bytes.TrimSpace(rest); !found || len(rest) == 0 {
			return
		}
		var value []byte
		value, attributes, _ = bytes.Cut(rest[1:], rest[:1])
		each(bytes.TrimSpace(name), value)
	}
}

func (s *scanner) attribute(attributes []byte, wanted string) (found string) {
	eachAttribute(attributes, func(name, value []byte) {
		if string(name) == wanted {
			found = s.value(value)
		}
	})
	return found
}

func (s *scanner) value(raw []byte) string { return html.UnescapeString(s.decoded(raw)) }

func (s *scanner) decoded(raw []byte) string {
	if s.latin1 {
		raw, _ = charmap.Windows1252.NewDecoder().Bytes(raw)
	}
	return string(raw)
}
