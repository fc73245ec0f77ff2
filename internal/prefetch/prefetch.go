// Package prefetch asks the processor to load memory that is about to be read.
// Each log line costs a lookup in a table larger than the cache; asked for
// early, its miss overlaps with the parsing of the next line.
package prefetch

// Word starts loading the cache line that holds *p. It changes nothing else.
func Word(p *uint64) { word(p) }
