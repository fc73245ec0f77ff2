package diagnose

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// need is what a pattern cannot match without: every one of all, or else one of words or of any. The zero need is always met.
type need struct {
	words    []int
	all, any []need
}

func (n *need) isZero() bool { return n.words == nil && n.all == nil && n.any == nil }

func (n *need) metBy(found wordSet) bool {
	for i := range n.all {
		if !n.all[i].metBy(found) {
			return false
		}
	}
	if slices.ContainsFunc(n.words, found.has) {
		return true
	}
	for i := range n.any {
		if n.any[i].metBy(found) {
			return true
		}
	}
	return n.words == nil && n.any == nil
}

// vocabulary numbers the words of all needs.
type vocabulary struct {
	words   []string
	numbers map[string]int
}

func (v *vocabulary) number(word string) int {
	number, known := v.numbers[word]
	if !known {
		number, v.words = len(v.words), append(v.words, word)
		v.numbers[word] = number
	}
	return number
}

// wordSet has a bit for each word of a vocabulary.
type wordSet []uint64

func (v *vocabulary) newWordSet() wordSet { return make(wordSet, len(v.words)/64+1) }

func (s wordSet) add(word int)      { s[uint(word)/64] |= 1 << (uint(word) % 64) }
func (s wordSet) has(word int) bool { return s[uint(word)/64]&(1<<(uint(word)%64)) != 0 }

func (v *vocabulary) needOf(re *syntax.Regexp) (n need) {
	const shortestWord, longestWord = 3, 12
	switch re.Op {
	case syntax.OpLiteral:
		// A set of literals ignores the case of ASCII only.
		word := re.Rune[:min(len(re.Rune), longestWord)]
		if slices.Max(word) <= unicode.MaxASCII && len(word) >= shortestWord {
			n.words = []int{v.number(strings.ToLower(string(word)))}
		} else if re.Flags&syntax.FoldCase == 0 && len(string(word)) >= shortestWord {
			n.words = []int{v.number(string(word))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return v.needOf(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if one := v.needOf(part); !one.isZero() {
				n.all = append(n.all, one)
			}
		}
		if len(n.all) == 1 {
			return n.all[0]
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			switch one := v.needOf(choice); {
			case one.isZero():
				return need{}
			case one.all == nil:
				n.words, n.any = append(n.words, one.words...), append(n.any, one.any...)
			default:
				n.any = append(n.any, one)
			}
		}
	}
	return n
}

// rarestWords returns words of which a record must have one to meet the need, and the length of the shortest.
// Longer words are rarer, so "error" does not call up every rule that also needs something else.
func (v *vocabulary) rarestWords(n *need) (words []int, shortest int) {
	for i := range n.all {
		if some, length := v.rarestWords(&n.all[i]); length > shortest {
			words, shortest = some, length
		}
	}
	choose := func(length int, some ...int) {
		if words == nil || length < shortest {
			shortest = length
		}
		words = append(words, some...)
	}
	for _, word := range n.words {
		choose(len(v.words[word]), word)
	}
	for i := range n.any {
		some, length := v.rarestWords(&n.any[i])
		choose(length, some...)
	}
	return words, shortest
}
