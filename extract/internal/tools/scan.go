package tools

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

const (
	// longestPrefix bounds what a wrapper such as Vagrant or a test puts before a tool's line.
	longestPrefix = 80
	// longestMessage bounds what a pattern sees.
	longestMessage = 2000
)

// hit is a pattern that matched a message within the line.
type hit struct {
	*Pattern
	message []byte
}

// group returns what the pattern's group of that name matched.
func (h hit) group(name string) string {
	re := h.regexp()
	if at := re.SubexpIndex(name); at >= 0 {
		return string(re.FindSubmatch(h.message)[at])
	}
	return ""
}

// scan collects the line's hits, and reports whether it is a command that a shell echoed.
func (w *watcher) scan(l *format.Line) (isPrompt bool) {
	w.hits = w.hits[:0]
	text := format.Unindent(l.Text)
	if len(text) < keyBytes {
		return false
	}
	try := func(p *Pattern, message []byte) { w.try(l, p, message) }
	if !l.Opened && l.Format != format.Journal {
		if command := commandOf(text); command != nil {
			w.set.eachStarting(command, true, try)
			return true
		}
	}
	w.set.message(text, try)
	if format.IsTrouble(l.Level) {
		for _, p := range w.set.byLevel {
			w.try(l, p, text)
		}
	}
	switch {
	case l.Role != "" || l.Continues && l.Format == format.Ansible || format.IsGrave(l.Level) && l.Format != format.Installer:
		// An error may quote all that the tool printed.
		w.set.quoted(text, try)
	case !l.Opened && l.Format != format.Journal || l.Format == format.Levelled:
		w.set.prefixed(text, try)
	}
	return false
}

// mayConcern reports whether scan could find a hit in a line with this text, unless that is an error or a warning.
func mayConcern(run *format.Run, text []byte) (found bool) {
	if text = format.Unindent(text); len(text) < keyBytes {
		return false
	}
	set, try := setOf(run), func(p *Pattern, message []byte) {
		found = found || p.meaning != isDetail && p.meaning != isError && p.regexp().Match(firstLine(message))
	}
	set.eachStarting(commandOf(text), true, try)
	set.message(text, try)
	set.prefixed(text, try)
	return found
}

// A trial is called for a pattern with which a message starts.
type trial func(p *Pattern, message []byte)

// prefixed looks behind "node-1: ", "server_1 | " and "[info] ".
func (s *Set) prefixed(text []byte, try trial) {
	start := text[:min(len(text)-keyBytes, longestPrefix)]
	quote := bytes.IndexByte(start, '"')
	if quote >= 0 {
		start = start[:quote]
	}
	for _, mark := range [...]byte{':', '|', ']'} {
		for at := 0; ; {
			next := bytes.IndexByte(start[at:], mark)
			if next < 0 {
				break
			}
			if at += next + 1; text[at] == ' ' || text[at] == '\t' {
				s.message(text[at+1:], try)
			}
		}
	}
	// What a line quotes, it does not say, unless that is a whole log.
	if quote >= 0 && bytes.Contains(text, []byte(`\n`)) {
		s.quoted(text[quote:], try)
	}
}

// quoted looks at each link of a chain of errors, and at each line of a log that was escaped into this one.
func (s *Set) quoted(text []byte, try trial) {
	const longestScan = 256 << 10
	for i := range min(len(text)-keyBytes, longestScan) {
		switch b, next := text[i], text[i+1]; {
		case b == '\n' || b == '"' && i > 0 && (text[i-1] == ' ' || text[i-1] == '=' || text[i-1] == ':'):
			s.message(text[i+1:], try)
		case b == ':' && next == ' ' || b == '\\' && (next == 'n' || next == 't'):
			s.message(text[i+2:], try)
		}
	}
}

// message looks up a text as it is, and without the bullet or emoji before it.
func (s *Set) message(text []byte, try trial) {
	text = format.Unindent(text)
	s.eachStarting(text, false, try)
	if len(text) > keyBytes && (text[0] >= utf8.RuneSelf || text[1] == ' ') {
		if bare := undecorated(text); len(bare) < len(text) {
			s.eachStarting(bare, false, try)
		}
	}
}

func undecorated(text []byte) []byte {
	if text[1] == ' ' && bytes.IndexByte([]byte("*-!X>"), text[0]) >= 0 {
		text = text[2:]
	}
	return bytes.TrimLeftFunc(text, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && !unicode.IsLetter(r) })
}

func (s *Set) eachStarting(text []byte, asCommand bool, try trial) {
	candidates := s.candidates(text)
	for i := range candidates {
		if e := &candidates[i]; (e.pattern.meaning == isCommand) == asCommand && e.starts(text) {
			try(e.pattern, text)
		}
	}
}

func (w *watcher) try(l *format.Line, p *Pattern, text []byte) {
	if !p.fits(l) || !w.wants(p) || slices.ContainsFunc(w.hits, func(h hit) bool { return h.Pattern == p }) {
		return
	}
	if text = firstLine(text); p.regexp().Match(text) {
		w.hits = append(w.hits, hit{p, text})
	}
}

// firstLine returns a message up to its first newline, real or escaped, and with its quotes unescaped.
func firstLine(text []byte) []byte {
	text, _, _ = bytes.Cut(text[:min(len(text), longestMessage)], []byte("\n"))
	if bytes.IndexByte(text, '\\') >= 0 {
		text, _, _ = bytes.Cut(text, []byte(`\n`))
		text = bytes.ReplaceAll(text, []byte(`\"`), []byte(`"`))
	}
	return text
}

// commandOf returns the command behind a shell's trace or prompt, from the name of its program on, or nil.
func commandOf(text []byte) []byte {
	var command []byte
	switch first := text[0]; {
	case first == '+' || first == '$':
		if rest := bytes.TrimLeft(text, "+$"); format.HasPrefix(rest, " ") {
			command = rest
		}
	case first == '#' && format.HasPrefix(text, "##[group]Run "):
		command = text[len("##[group]Run "):]
	case format.HasAnyPrefix(text, "➜ ", "❯ "):
		command = text[len("➜ "):]
	case first == '[' || first >= 'a' && first <= 'z':
		command = afterPrompt(text[:min(len(text), longestMessage)])
	}
	if command == nil {
		return nil
	}
	command = format.Unindent(command)
	for {
		word, rest := format.Word(command)
		if len(rest) == 0 || string(word) != "sudo" && !format.HasPrefix(word, "-") && bytes.IndexByte(word, '=') < 0 {
			return command[bytes.LastIndexByte(word, '/')+1:]
		}
		command = rest
	}
}

// afterPrompt reads "user@host:~$ " and "[user@host dir]# ".
func afterPrompt(text []byte) []byte {
	const longestUser = 24
	at := bytes.IndexByte(text[:min(len(text), longestUser)], '@')
	if at < 0 || bytes.IndexByte(text[:at], ' ') >= 0 {
		return nil
	}
	end := bytes.IndexAny(text[:min(len(text)-1, longestPrefix)], "$#%")
	if end < at || text[end+1] != ' ' {
		return nil
	}
	return text[end+1:]
}
