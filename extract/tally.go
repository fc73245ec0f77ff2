package extract

import "github.com/flakehouse/flakehouse/extract/internal/format"

// formatTally counts a log's records by format.
type formatTally struct {
	counts []formatCount
	total  int
	// bare counts the lines that were joined to a record with nothing to show that they belong to it.
	bare int
}

type formatCount struct {
	name  string
	count int
}

func (t *formatTally) add(name string) {
	t.total++
	for i := range t.counts {
		if t.counts[i].name == name {
			t.counts[i].count++
			return
		}
	}
	t.counts = append(t.counts, formatCount{name, 1})
}

// mostly reports whether no more than half the lines so far are of other formats.
func (t *formatTally) mostly(name string) bool {
	others := t.total + t.bare
	for _, c := range t.counts {
		if c.name == name {
			others -= c.count
		}
	}
	return others*2 <= t.total+t.bare+1
}

// commonest prefers a known format to plain text, once it has a tenth of the records.
func (t *formatTally) commonest() string {
	best := formatCount{format.Text, t.total / 10}
	for _, c := range t.counts {
		if c.name != format.Text && c.count > best.count {
			best = c
		}
	}
	return best.name
}
