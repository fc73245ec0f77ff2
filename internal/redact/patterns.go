package redact

import (
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/flakehouse/flakehouse/internal/literals"
)

// The user's patterns hold for the whole process, so that no place that masks
// text, an error message included, can be left without them.
var (
	patternsInUse atomic.Pointer[patternSet] // nil with none

	usesMutex sync.Mutex
	uses      = map[string]*pattern{}
	saltSeed  = maphash.MakeSeed()
)

type pattern struct {
	regexp *regexp.Regexp
	// needs, if not nil, has words of which every match holds one.
	needs *literals.Set
	users int
}

type patternSet struct {
	sources  []string
	patterns []*pattern
	salt     uint64
}

// Use masks what these regular expressions match, in all text, until release is called.
// Of one with groups, only the groups are masked. Uses that overlap in time add up.
func Use(sources []string) (release func(), err error) {
	compiled := make([]*pattern, len(sources))
	for i, source := range sources {
		if compiled[i], err = compile(source); err != nil {
			return nil, fmt.Errorf("pattern %d: %w", i+1, err)
		}
	}
	count := func(change int) {
		usesMutex.Lock()
		defer usesMutex.Unlock()
		for i, source := range sources {
			if uses[source] == nil {
				uses[source] = compiled[i]
			}
			if uses[source].users += change; uses[source].users == 0 {
				delete(uses, source)
			}
		}
		patternsInUse.Store(newPatternSet(uses))
	}
	count(+1)
	return sync.OnceFunc(func() { count(-1) }), nil
}

// InUse returns the patterns that hold now, sorted, for work that goes to another process.
func InUse() []string {
	if set := patternsInUse.Load(); set != nil {
		return slices.Clone(set.sources)
	}
	return nil
}

func newPatternSet(bySource map[string]*pattern) *patternSet {
	if len(bySource) == 0 {
		return nil
	}
	set := &patternSet{sources: slices.Sorted(maps.Keys(bySource))}
	for _, source := range set.sources {
		set.patterns = append(set.patterns, bySource[source])
	}
	set.salt = maphash.String(saltSeed, strings.Join(set.sources, "\x00"))
	return set
}

func compile(source string) (*pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &pattern{}
	if p.regexp, err = regexp.Compile("(?m)" + source); err != nil { // a record may have several lines
		return nil, err
	}
	if p.regexp.MatchString("") {
		return nil, fmt.Errorf("`%s` matches empty text, and so every line", source)
	}
	if words := neededWords(tree); words != nil {
		p.needs = literals.New(words...)
	}
	return p, nil
}

// neededWords returns words of which every match holds one, or nil if there are none to go by.
func neededWords(re *syntax.Regexp) (words []string) {
	const longestWord = 16
	switch re.Op {
	case syntax.OpLiteral:
		if word := re.Rune[:min(len(re.Rune), longestWord)]; slices.Max(word) <= unicode.MaxASCII {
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
	if words == nil {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

func (set *patternSet) find(s *scan) {
	for _, p := range set.patterns {
		// A record is searched piece by piece, so that a pattern never matches within an earlier mask.
		at := s.start
		for piece := range strings.SplitSeq(s.text[at:], Mask) {
			p.find(s, at, piece)
			at += len(piece) + len(Mask)
		}
	}
}

func (p *pattern) find(s *scan, at int, piece string) {
	if p.needs != nil && !p.needs.In(piece) {
		return
	}
	for _, match := range p.regexp.FindAllStringSubmatchIndex(piece, -1) {
		parts := match[2:]
		if !slices.ContainsFunc(parts, func(offset int) bool { return offset >= 0 }) {
			parts = match[:2]
		}
		for part := range slices.Chunk(parts, 2) {
			s.hide(at+part[0], at+part[1])
		}
	}
}
