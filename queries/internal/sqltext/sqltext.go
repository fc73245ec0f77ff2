// Package sqltext splits DuckDB SQL into tokens and statements, and quotes
// text for it. It does not parse: DuckDB has the last word on what is valid.
package sqltext

import (
	"iter"
	"regexp"
	"strings"
)

// Kind is the sort of a token.
type Kind int

// The kinds of token.
const (
	Word       Kind = iota // a keyword, number or name, quoted or not
	Literal                // a string
	Parameter              // $name
	Symbol                 // any other single character
	Unfinished             // a string, name or comment that is never closed
)

// Token is a piece of SQL other than space and comments.
type Token struct {
	Kind   Kind
	Text   string // as written
	Offset int
}

// Name returns a word or parameter in lower case, without quotes or dollar sign.
func (t Token) Name() string {
	return strings.ToLower(strings.Trim(strings.TrimPrefix(t.Text, "$"), `"`))
}

// Tokens yields the tokens of sql in order.
func Tokens(sql string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := 0; at < len(sql); {
			kind, size, skip := next(sql[at:])
			if size < 0 {
				yield(Token{Unfinished, sql[at:], at})
				return
			}
			if !skip && !yield(Token{kind, sql[at : at+size], at}) {
				return
			}
			at += size
		}
	}
}

var dollarQuote = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)

// next measures what s starts with; the size is negative if it never ends.
func next(s string) (kind Kind, size int, skip bool) {
	switch {
	case strings.ContainsRune(" \t\r\n\f", rune(s[0])):
		return Symbol, 1, true
	case strings.HasPrefix(s, "--"):
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			return Symbol, end, true
		}
		return Symbol, len(s), true
	case strings.HasPrefix(s, "/*"):
		return Symbol, commentSize(s), true
	case s[0] == '\'':
		return Literal, quotedSize(s, 0, false), false
	case strings.HasPrefix(s, "e'") || strings.HasPrefix(s, "E'"):
		return Literal, quotedSize(s, 1, true), false
	case s[0] == '"':
		return Word, quotedSize(s, 0, false), false
	case s[0] == '$':
		if tag := dollarQuote.FindString(s); tag != "" {
			return Literal, dollarQuotedSize(s, tag), false
		}
		return Parameter, wordSize(s), false
	case isWordByte(s[0]):
		return Word, wordSize(s), false
	}
	return Symbol, 1, false
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func wordSize(s string) int {
	size := 1
	for size < len(s) && isWordByte(s[size]) {
		size++
	}
	return size
}

func quotedSize(s string, open int, backslashes bool) int {
	for i := open + 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\', s[i] == s[open] && i+1 < len(s) && s[i+1] == s[open]:
			i++
		case s[i] == s[open]:
			return i + 1
		}
	}
	return -1
}

func dollarQuotedSize(s, tag string) int {
	end := strings.Index(s[len(tag):], tag)
	if end < 0 {
		return -1
	}
	return end + 2*len(tag)
}

func commentSize(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// Split returns the statements that end in a semicolon, without it, and what
// follows the last of them. Statements with nothing but comments are dropped.
func Split(sql string) (complete []string, rest string) {
	start, empty := 0, true
	for t := range Tokens(sql) {
		if t.Text != ";" {
			empty = false
			continue
		}
		if !empty {
			complete = append(complete, sql[start:t.Offset])
		}
		start, empty = t.Offset+1, true
	}
	if empty {
		return complete, ""
	}
	return complete, sql[start:]
}

// Statements is Split for a whole script, whose last semicolon is optional.
func Statements(sql string) []string {
	statements, rest := Split(sql)
	if rest != "" {
		statements = append(statements, rest)
	}
	return statements
}

// Quote returns text as a string literal.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// QuoteName returns a name as a quoted identifier.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// OneLine returns a statement without its comments and with single spaces.
func OneLine(sql string) string {
	var line strings.Builder
	end := 0
	for t := range Tokens(sql) {
		if t.Offset > end && line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(t.Text)
		end = t.Offset + len(t.Text)
	}
	return line.String()
}
