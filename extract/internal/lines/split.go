package lines

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Splitter puts newlines back into a log in which they all became spaces. It
// uses regular expressions, since it sees only files of a very few lines.
type Splitter struct {
	patterns func() patterns
}

type patterns struct {
	every []*regexp.Regexp
	// starts has a group that matches where the start is a header.
	starts, ends *regexp.Regexp
}

// NewSplitter combines the breaks of all formats.
func NewSplitter(all []format.Breaks) *Splitter {
	return &Splitter{sync.OnceValue(func() (p patterns) {
		var headers, starts, ends []string
		for _, b := range all {
			for _, every := range b.Every {
				p.every = append(p.every, regexp.MustCompile(`(?:^| )(?:`+every+`)`))
			}
			headers = slices.Concat(headers, b.Every, b.Header)
			starts, ends = append(starts, b.Start...), append(ends, b.End...)
		}
		p.starts = regexp.MustCompile(` (?:(` + strings.Join(headers, "|") + `)|` + strings.Join(starts, "|") + `)`)
		p.ends = regexp.MustCompile(`(?:` + strings.Join(ends, "|") + `) `)
		return p
	})}
}

const (
	// Fewer breaks than this may be a message that quotes other lines.
	fewestBreaks     = 2
	shortestCollapse = 80
	// A first header may follow a title or a prompt of this length.
	longestTitle = 200
	sampleBytes  = 32 << 10
)

// Split returns the lines of text, or nil where it looks like one line.
func (s *Splitter) Split(text []byte) [][]byte {
	if len(text) < shortestCollapse || bytes.Count(text, []byte(" ")) < 2*fewestBreaks {
		return nil
	}
	// A line of megabytes is slow to search, and most are one line indeed.
	if len(text) > sampleBytes && len(s.patterns().breaks(text[:sampleBytes])) < fewestBreaks {
		return nil
	}
	breaks := s.patterns().breaks(text)
	if len(breaks) < fewestBreaks {
		return nil
	}
	var pieces [][]byte
	from := 0
	for _, at := range append(breaks, len(text)) {
		if from < at {
			pieces = append(pieces, text[from:at])
		}
		from = at + 1
	}
	return pieces
}

// breaks returns the offsets of the spaces that were newlines.
func (p patterns) breaks(text []byte) (spaces []int) {
	for _, every := range p.every {
		if !every.Match(text[:min(len(text), longestTitle)]) {
			continue
		}
		for _, m := range every.FindAllIndex(text, -1) {
			if text[m[0]] == ' ' {
				spaces = append(spaces, m[0])
			}
		}
		if len(spaces) >= fewestBreaks {
			return spaces
		}
		spaces = nil
	}
	spaces = p.startBreaks(text)
	for _, m := range p.ends.FindAllIndex(text, -1) {
		spaces = append(spaces, m[1]-1)
	}
	slices.Sort(spaces)
	return slices.Compact(spaces)
}

func (p patterns) startBreaks(text []byte) (spaces []int) {
	// Each start has a space before it, so give the first one too.
	padded, headerEnd := append([]byte(" "), text...), 0
	for from := 0; ; {
		m := p.starts.FindSubmatchIndex(padded[from:])
		if m == nil {
			return spaces
		}
		space, end, isHeader := from+m[0], from+m[1], m[2] >= 0
		followsHeader := headerEnd > 0 && len(format.Unindent(padded[headerEnd:max(headerEnd, space)])) == 0
		// Two headers in a row are an empty line and the next, unless the first is a timestamp.
		if space > 0 && (!followsHeader || isHeader && !format.IsDigit(padded[space-1]) && padded[space-1] != '|') {
			spaces = append(spaces, space-1)
		}
		if headerEnd = 0; isHeader {
			headerEnd = end
		}
		// A match may end with the space that the next one starts with.
		from = end - 1
	}
}
