package lines

import (
	"bytes"
	"unicode/utf8"
)

const (
	escape = 0x1b
	// Text copied from a web page has these in place of spaces.
	noBreakSpace = '\u00a0'
)

func isDirty(text []byte) bool {
	return bytes.IndexByte(text, escape) >= 0 || bytes.IndexByte(text, '\r') >= 0 || bytes.IndexByte(text, 0) >= 0 ||
		bytes.Contains(text, []byte(string(noBreakSpace))) || !utf8.Valid(text)
}

// Clean returns text as a terminal would show it. It returns text itself if that needs no change.
func Clean(text []byte) []byte {
	if !isDirty(text) {
		return text
	}
	return AppendClean(nil, text)
}

// AppendClean appends text without escape sequences, zero bytes and invalid
// UTF-8. Of a line that was redrawn with carriage returns it keeps the last state.
func AppendClean(to, text []byte) []byte {
	lineStart, redraw := len(to), false
	for i := 0; i < len(text); {
		b, size := text[i], 1
		switch b {
		case escape:
			size = escapeLength(text[i:])
		case '\r':
			redraw = true
		case 0:
		case '\n':
			to = append(to, b)
			lineStart, redraw = len(to), false
		default:
			if redraw {
				to, redraw = to[:lineStart], false
			}
			if b < utf8.RuneSelf {
				to = append(to, b)
				break
			}
			var r rune
			if r, size = utf8.DecodeRune(text[i:]); r == noBreakSpace {
				r = ' '
			}
			to = utf8.AppendRune(to, r)
		}
		i += size
	}
	return to
}

// escapeLength measures the escape sequence with which text starts.
func escapeLength(text []byte) int {
	const longest = 4096
	text = text[:min(len(text), longest)]
	if len(text) < 2 {
		return 1
	}
	switch text[1] {
	case '[':
		// Jenkins hides a note between these two.
		if bytes.HasPrefix(text, []byte("\x1b[8mha:")) {
			if end := bytes.Index(text, []byte("\x1b[0m")); end > 0 {
				return end
			}
		}
		end := 2
		for end < len(text) && text[end] >= 0x20 && text[end] < 0x40 {
			end++
		}
		if end < len(text) && text[end] >= 0x40 && text[end] < 0x7f {
			end++
		}
		return end
	case ']':
		if end := bytes.IndexAny(text[2:], "\a\x1b\n"); end >= 0 {
			if text[2+end] == '\a' {
				end++
			}
			return 2 + end
		}
	case '(', ')':
		return min(3, len(text))
	case '\\', '=', '>', '7', '8', 'M':
		return 2
	}
	return 1
}
