package lookup

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/flakehouse/flakehouse/queries"
)

// patternTest is how the named query "search" tests a record.
const patternTest = "regexp_matches(message, $pattern)"

// withPrefilter replaces patternTest with a quicker test of the same meaning, and adds its values to params.
// It tries the pattern only on records that hold the text which every match needs, as DuckDB finds text
// over ten times as fast. It also avoids regexp_matches, which DuckDB does not move into the scan of our
// tables. There, one expression on one column is tested once for each distinct value of a row group.
func withPrefilter(sql, pattern string, params queries.Params) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return sql // DuckDB says what is wrong
	}
	anywhere := "(?s:.*)(?:" + pattern + ")(?s:.*)"
	if _, err := syntax.Parse(anywhere, syntax.Perl); err != nil {
		return sql // a \Q with no \E takes in what follows it
	}
	params["anywhere"] = anywhere
	param := func(value string) string {
		name := fmt.Sprint("text_", len(params))
		params[name] = value
		return "$" + name
	}
	test, needs := "regexp_full_match(message, $anywhere)", requirementsOf(parsed)
	if like, ok := likeOf(parsed); ok { // this takes 5 to 15% off a search whose matches are long records
		test = fmt.Sprintf("case when message like %s and not contains(message, chr(10)) then true else %s end", param("%"+like+"%"), test)
	}
	for _, choices := range slices.Backward(needs[:min(len(needs), mostRequirements)]) {
		tests := make([]string, len(choices))
		for i, l := range choices {
			tests[i] = l.test(param)
		}
		test = onlyIf(strings.Join(tests, " or "), test)
	}
	return strings.Replace(sql, patternTest, test, 1)
}

// onlyIf is AND with its order fixed.
func onlyIf(first, second string) string {
	return fmt.Sprintf("case when %s then %s else false end", first, second)
}

// likeOf returns a LIKE pattern that means the same on one line, for an expression of only text and .*
func likeOf(e *syntax.Regexp) (like string, ok bool) {
	switch e.Op {
	case syntax.OpLiteral:
		return string(e.Rune), e.Flags&syntax.FoldCase == 0 && !strings.ContainsAny(string(e.Rune), "%_")
	case syntax.OpStar:
		return "%", e.Sub[0].Op == syntax.OpAnyCharNotNL
	case syntax.OpConcat:
		for _, part := range e.Sub {
			own, ok := likeOf(part)
			if !ok {
				return "", false
			}
			like += own
		}
		return like, true
	}
	return "", false
}

// Beyond these bounds, looking for text costs more than it saves.
const (
	shortestLiteral  = 2
	mostChoices      = 12
	mostRequirements = 3
)

// A literal is text to look for.
type literal struct {
	text    string
	anyCase bool
}

// commonBytes are those that logs have most of, the most frequent first.
const commonBytes = " etaosirnc.l0d/-p1m2u:f3456789hgb=_,v"

func (l literal) test(param func(string) string) string {
	if l.anyCase { // RE2 finds a plain start in any case quicker than DuckDB lowers a record, by a quarter of a search
		return fmt.Sprintf("regexp_extract(message, %s) <> ''", param("(?i)"+regexp.QuoteMeta(l.text)))
	}
	// DuckDB stops at each occurrence of a text's first byte, so it is first given the part that starts with the rarest.
	// That takes about 7% off a search for three phrases.
	start, rarest := 0, 0
	for i, r := range l.text {
		rarity := strings.IndexRune(commonBytes+string(r), r)
		if rarity > rarest && len(l.text)-i > shortestLiteral {
			start, rarest = i, rarity
		}
	}
	whole := "contains(message, " + param(l.text) + ")"
	if start == 0 {
		return whole
	}
	return onlyIf("contains(message, "+param(l.text[start:])+")", whole)
}

// A requirement is met by a record that holds one of its literals.
type requirement []literal

// strength is the length of the shortest literal, as longer text is in fewer records.
func (r requirement) strength() int {
	return len(slices.MinFunc(r, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// requirementsOf returns what every match of an expression meets, the strongest first.
func requirementsOf(e *syntax.Regexp) (needs []requirement) {
	switch e.Op {
	case syntax.OpLiteral:
		for _, l := range literalsOf(e) {
			if len(l.text) >= shortestLiteral {
				needs = append(needs, requirement{l})
			}
		}
	case syntax.OpRepeat:
		if e.Min > 0 {
			return requirementsOf(e.Sub[0])
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range e.Sub {
			needs = append(needs, requirementsOf(part)...)
		}
	case syntax.OpAlternate:
		var choices requirement
		for _, branch := range e.Sub {
			own := requirementsOf(branch)
			if len(own) == 0 {
				return nil
			}
			choices = append(choices, own[0]...)
		}
		if len(choices) <= mostChoices {
			return []requirement{choices}
		}
	}
	slices.SortStableFunc(needs, func(a, b requirement) int { return b.strength() - a.strength() })
	return needs
}

func literalsOf(e *syntax.Regexp) (literals []literal) {
	if e.Flags&syntax.FoldCase == 0 {
		return []literal{{text: string(e.Rune)}}
	}
	// A start is plain only in ASCII, and s and k also match ſ and the Kelvin sign.
	isSlow := func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune("sSkK", r) }
	for text := range strings.FieldsFuncSeq(string(e.Rune), isSlow) {
		literals = append(literals, literal{text, true})
	}
	return literals
}
