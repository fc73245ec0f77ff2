package columnar

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// dictionary numbers distinct strings in order of first sight. It holds no
// pointers, so the collector never scans it.
type dictionary struct {
	plain []byte   // each string behind its 4-byte length: a PLAIN page
	ends  []uint32 // where each string ends in plain
	slots []uint64 // open addressing: 32 bits of hash, then id+1; 0 is free
}

func (d *dictionary) len() int  { return len(d.ends) }
func (d *dictionary) size() int { return len(d.plain) + 4*len(d.ends) + 16*len(d.ends) }

func (d *dictionary) word(id uint32) []byte {
	var start uint32
	if id > 0 {
		start = d.ends[id-1]
	}
	return d.plain[start+4 : d.ends[id]]
}

func (d *dictionary) id(value []byte) uint32 {
	if 2*len(d.ends) >= len(d.slots) {
		d.rehash()
	}
	hash, mask := xxh3.Hash(value)>>32, uint64(len(d.slots)-1)
	at := hash & mask
	for ; d.slots[at] != 0; at = (at + 1) & mask {
		if slot := d.slots[at]; slot>>32 == hash && bytes.Equal(d.word(uint32(slot)-1), value) {
			return uint32(slot) - 1
		}
	}
	if !utf8.Valid(value) {
		// One invalid byte would make DuckDB fail every query that reads the file.
		return d.id(bytes.ToValidUTF8(value, []byte("\uFFFD")))
	}
	d.plain = binary.LittleEndian.AppendUint32(grow(d.plain, 4+len(value)), uint32(len(value)))
	d.plain = append(d.plain, value...)
	d.ends = append(grow(d.ends, 1), uint32(len(d.plain)))
	d.slots[at] = hash<<32 | uint64(len(d.ends))
	return uint32(len(d.ends) - 1)
}

func (d *dictionary) rehash() {
	old := d.slots
	d.slots = make([]uint64, max(16, 2*len(old)))
	mask := uint64(len(d.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for d.slots[at] != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = slot
	}
}

// bounds gives the least and greatest string of a column of few, short ones,
// such as run ids. For free text no query could use them.
func (d *dictionary) bounds() (low, high []byte, ok bool) {
	const maxWords, maxLength = 4096, 200
	if d.len() == 0 || d.len() > maxWords {
		return nil, nil, false
	}
	low, high = d.word(0), d.word(0)
	for id := range uint32(d.len()) {
		if word := d.word(id); bytes.Compare(word, low) < 0 {
			low = word
		} else if bytes.Compare(word, high) > 0 {
			high = word
		}
	}
	if len(low) == 0 || len(low) > maxLength || len(high) > maxLength {
		return nil, nil, false
	}
	return bytes.Clone(low), bytes.Clone(high), true
}

func (d *dictionary) reset() {
	d.plain, d.ends = d.plain[:0], d.ends[:0]
	clear(d.slots)
}

// grow makes room for n more by doubling. append grows large slices by a
// quarter, which copies each byte five times.
func grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n)), s...)
}
