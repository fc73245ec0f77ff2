package diagnose

import (
	"cmp"
	"slices"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/literals"
)

// index rules out nearly all rules for a record in one pass over it, by the words that their patterns cannot do without.
type index struct {
	// rules are in the order in which they are tried; needs has what each of their patterns needs of a record.
	rules []*Rule
	needs [][]need
	vocabulary
	set *literals.Set
	// callsUp holds for each word the places of the rules worth trying on a record that has it; wordless are those that need none.
	callsUp  [][]int
	wordless []int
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
	x := &index{rules: rules, vocabulary: vocabulary{numbers: map[string]int{}}}
	for _, rule := range rules {
		var needs []need
		for _, pattern := range rule.match {
			needs = append(needs, x.needOf(pattern.tree))
		}
		x.needs = append(x.needs, needs)
	}
	x.set, x.callsUp = literals.New(x.words...), make([][]int, len(x.words))
	for i, needs := range x.needs {
		for _, n := range needs {
			if n.isZero() {
				x.wordless = append(x.wordless, i)
			}
			words, _ := x.rarestWords(&n)
			for _, word := range words {
				x.callsUp[word] = append(x.callsUp[word], i)
			}
		}
	}
	return x
}

// mayMatch reports whether a record with these words has all that any of a rule's patterns needs.
func (x *index) mayMatch(rule int, found wordSet) bool {
	return slices.ContainsFunc(x.needs[rule], func(n need) bool { return n.metBy(found) })
}

// first returns the strongest rule that matches the text of a piece of evidence.
func (x *index) first(text string, e *table.Evidence, stage table.Stage) (hit, bool) {
	found, calledUp := x.newWordSet(), append(make([]int, 0, 32), x.wordless...)
	x.set.Scan(text, func(word, _ int) bool {
		if !found.has(word) {
			calledUp = append(calledUp, x.callsUp[word]...)
		}
		found.add(word)
		return true
	})
	slices.Sort(calledUp)
	var invalid hit
	for _, i := range slices.Compact(calledUp) {
		rule := x.rules[i]
		// The error on which a command ended may quote noise, but is none.
		if !rule.isIn(e, stage) || !x.mayMatch(i, found) || !rule.isFrom(e) || rule.BuiltIn && rule.Strength == Noise && (e.Role == table.RoleVerdict || e.Role == table.RoleAssertion) {
			continue
		}
		if invalid.rule != nil && (rule.Category != table.CategoryNetwork || rule.Strength != Lasting) {
			continue
		}
		h, matched := rule.findBy(text, func(pattern int) bool { return x.needs[i][pattern].metBy(found) })
		if matched && rule.Strength == Hint && rule.From == nil && e.Sample != "" {
			// The rest of Ansible's result is its command and its arguments.
			_, matched = rule.find(readable(ansibleWords(e.Sample)))
		}
		switch {
		case matched && rule.BuiltIn && rule.Category == table.CategoryConfig && rule.Strength == Definite:
			// Validation calls out, and reports a network fault as a bad value.
			invalid = h
		case matched:
			return h, true
		}
	}
	return invalid, invalid.rule != nil
}

// firstSpelledOut gives an error that no rule knows a second try, as plain words on one line.
// Its code then says what a sentence would, and a phrase that was wrapped is whole again.
func (x *index) firstSpelledOut(e *table.Evidence, stage table.Stage) (hit, bool) {
	plain := *e
	plain.Sample = spelledOut(readable(ansibleWords(e.Sample)))
	h, matched := x.first(plain.Sample, &plain, stage)
	h.at = 0
	return h, matched && h.rule.BuiltIn && tierOfStrength[h.rule.Strength] <= hintTier
}
