package literals

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestScanAgreesWithPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) string {
		var b strings.Builder
		for range 1 + random.IntN(longest) {
			b.WriteString([]string{"a", "b", "A", "B", "!", "é"}[random.IntN(6)]) // "!" has the low bits of "a"
		}
		return b.String()
	}
	type match struct{ word, end int }
	for range 300 {
		words := []string{word(4), word(4), word(3) + word(2), word(12)}
		text := word(30) + strings.Repeat("-", random.IntN(20)) + strings.ToUpper(words[3]) + words[3] + word(3)
		var got, want []match
		New(words...).Scan(text, func(word, end int) bool {
			got = append(got, match{word, end})
			return true
		})
		lower := strings.NewReplacer("A", "a", "B", "b").Replace
		for end := range len(text) + 1 {
			for i, w := range words {
				if strings.HasSuffix(lower(text[:end]), lower(w)) {
					want = append(want, match{i, end})
				}
			}
		}
		slices.SortStableFunc(want, func(a, b match) int { return cmp.Or(a.end-b.end, len(words[b.word])-len(words[a.word])) })
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q: got %v, want %v", words, text, got, want)
		}
	}
}
