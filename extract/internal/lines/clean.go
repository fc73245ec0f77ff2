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

// caretEscape is how "gh run view --log" and "cat -v" spell the start of a colour code.
const caretEscape = "^[["

func isDirty(text []byte) bool { return hasControls(text) || hasOddities(text) }

func hasControls(text []byte) bool {
	return bytes.IndexByte(text, escape) >= 0 || bytes.IndexByte(text, '\r') >= 0
}

// hasOddities finds the rarer reasons to clean a text.
func hasOddities(text []byte) bool {
	return bytes.IndexByte(text, 0) >= 0 || bytes.Contains(text, []byte(string(noBreakSpace))) || bytes.Contains(text, []byte(caretEscape)) || !utf8.Valid(text)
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
	to, _ = appendClean(to, text)
	return to
}

// appendClean also reports whether the text set any of itself, or its background, to red.
func appendClean(to, text []byte) (_ []byte, isRed bool) {
	lineStart, redraw := len(to), false
	for i := 0; i < len(text); {
		b, size := text[i], 1
		if b == '^' {
			if length := caretLength(text[i:]); length > 0 {
				isRed = isRed || setsRed(text[i+len("^["):i+length])
				i += length
				continue
			}
		}
		switch b {
		case escape:
			size = escapeLength(text[i:])
			isRed = isRed || setsRed(text[i+1:i+size])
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
				for i+size < len(text) && isPlain[text[i+size]] {
					size++
				}
				to = append(to, text[i:i+size]...)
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
	return to, isRed
}

// isPlain marks the bytes that are copied as they are.
var isPlain = func() (plain [256]bool) {
	for b := ' '; b < utf8.RuneSelf; b++ {
		plain[b] = b != '^'
	}
	return plain
}()

// caretLength measures the colour code in caret notation with which text starts, or returns 0.
func caretLength(text []byte) int {
	rest, found := bytes.CutPrefix(text, []byte(caretEscape))
	if rest = bytes.TrimLeft(rest, "0123456789;"); !found || len(rest) == 0 || rest[0] != 'm' && rest[0] != 'K' {
		return 0
	}
	return len(text) - len(rest) + 1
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
