package diagnose

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/literals"
)

// index finds the few rules that may match a record, by the words that their patterns cannot do without.
type index struct {
	// rules are in the order in which they are tried.
	rules []*Rule
	words *literals.Set
	// ruleOfWord maps a word to its rule; always lists the rules with a pattern that has no such word.
	ruleOfWord, always []int
}

func newIndex(rules []*Rule) *index {
	precedence := func(r *Rule) int {
		switch {
		case !r.BuiltIn:
			return -2
		case r.Strength == Noise:
			return -1
		}
		return slices.Index(strengths, r.Strength)
	}
	slices.SortStableFunc(rules, func(a, b *Rule) int { return cmp.Compare(precedence(a), precedence(b)) })
	x := &index{rules: rules}
	var words []string
	for i, rule := range rules {
		for _, pattern := range rule.match {
			tree, _ := syntax.Parse(pattern.String(), syntax.Perl)
			needed := neededWords(tree)
			if needed == nil {
				x.always = append(x.always, i)
			}
			for _, word := range needed {
				words, x.ruleOfWord = append(words, word), append(x.ruleOfWord, i)
			}
		}
	}
	x.words = literals.New(words...)
	return x
}

// neededWords returns words of which every match holds one, or nil.
func neededWords(re *syntax.Regexp) (words []string) {
	const longestWord = 16
	switch re.Op {
	case syntax.OpLiteral:
		if word := re.Rune[:min(len(re.Rune), longestWord)]; re.Flags&syntax.FoldCase == 0 || slices.Max(word) <= unicode.MaxASCII {
			return []string{string(word)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return neededWords(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if needed := neededWords(part); shortest(needed) > shortest(words) {
				words = needed
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			needed := neededWords(choice)
			if needed == nil {
				return nil
			}
			words = append(words, needed...)
		}
	}
	return words
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
}

// first returns the strongest rule that matches the text of a piece of evidence.
func (x *index) first(text string, e *table.Evidence, stage table.Stage) (hit, bool) {
	candidates := slices.Clone(x.always)
	literals.Scan(x.words, text, func(word, _ int) bool {
		candidates = append(candidates, x.ruleOfWord[word])
		return true
	})
	slices.Sort(candidates)
	place := placeOf(e)
	for _, i := range slices.Compact(candidates) {
		rule := x.rules[i]
		// The error on which a command ended may quote noise, but is none.
		if !rule.appliesTo(place, stage) || rule.BuiltIn && rule.Strength == Noise && (e.Role == table.RoleVerdict || e.Role == table.RoleAssertion) {
			continue
		}
		if h, found := rule.find(text); found {
			return h, true
		}
	}
	return hit{}, false
}
