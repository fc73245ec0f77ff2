package literals

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestScanAgreesWithPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) string {
		var b strings.Builder
		for range 1 + random.IntN(longest) {
			b.WriteByte("abAB-"[random.IntN(5)])
		}
		return b.String()
	}
	for round := range 1000 {
		words, text := []string{word(4), word(4), word(2), word(6)}, word(60)
		if round%2 == 0 { // long enough for Scan to skip by their starts
			for i := range words {
				words[i] += word(1) + word(1)
			}
		}
		got := map[[2]int]bool{}
		Scan(New(words...), text, func(word, end int) bool {
			got[[2]int{word, end}] = true
			return true
		})
		for i, w := range words {
			for end := range len(text) + 1 {
				if want := strings.HasSuffix(strings.ToLower(text[:end]), strings.ToLower(w)); got[[2]int{i, end}] != want {
					t.Fatalf("%q ending at %d of %q: want %v", w, end, text, want)
				}
			}
		}
	}
}
