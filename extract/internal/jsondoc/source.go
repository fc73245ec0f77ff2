package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// source counts lines and nesting as the decoder reads ahead.
type source struct {
	r      io.Reader
	limits format.Limits
	used   func() int64
	err    error

	read, newlines    int64
	depth             int
	inString, escaped bool
}

func (s *source) Read(p []byte) (int, error) {
	if s.err == nil && s.read-s.used() > int64(s.limits.LineBytes) {
		s.err = fmt.Errorf("one JSON value is larger than %d bytes (limits.line_bytes)", s.limits.LineBytes)
	}
	if s.err != nil {
		return 0, s.err
	}
	const mostAhead = 16 << 10
	n, err := s.r.Read(p[:min(len(p), mostAhead)])
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	n = s.scan(p[:n])
	s.read += int64(n)
	s.newlines += int64(bytes.Count(p[:n], []byte("\n")))
	if s.err != nil && n > 0 {
		return n, nil
	}
	if s.err != nil {
		return 0, s.err
	}
	return n, err
}

// scan returns how much of text is within the depth limit.
func (s *source) scan(text []byte) int {
	i := 0
	if s.escaped && len(text) > 0 {
		s.escaped, i = false, 1
	}
	for ; i < len(text); i++ {
		switch b := text[i]; {
		case !isMark[b]:
		case b == '"':
			s.inString = !s.inString
		case s.inString:
			if b == '\\' {
				i++
				s.escaped = i == len(text)
			}
		case b == '}' || b == ']':
			s.depth--
		case b == '{' || b == '[':
			if s.depth++; s.depth > s.limits.DocumentDepth {
				s.err = format.TooDeep(s.limits)
				return i
			}
		}
	}
	return len(text)
}

var isMark = [256]bool{'"': true, '\\': true, '{': true, '}': true, '[': true, ']': true}
