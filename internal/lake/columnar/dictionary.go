package columnar

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/flakehouse/flakehouse/internal/spare"
)

// Blocks double in size up to 1<<blockBits, and are never copied. A longer string gets a block of its own.
const blockBits = 18

// dictionary numbers distinct strings in order of first sight.
type dictionary struct {
	blocks [][]byte // each string behind its 4-byte length: together, a PLAIN page
	bytes  int
	places []uint32 // by id: the block, then blockBits of offset
	slots  []uint64 // open addressing: 32 bits of hash, then id+1; 0 is free
	warmed uint64   // only there so that the reads of warm are not optimised away
}

func (d *dictionary) len() int  { return len(d.places) }
func (d *dictionary) size() int { return d.bytes + 4*len(d.places) + 8*len(d.slots) }

func (d *dictionary) word(id uint32) []byte {
	place := d.places[id]
	entry := d.blocks[place>>blockBits][place&(1<<blockBits-1):]
	return entry[4 : 4+binary.LittleEndian.Uint32(entry)]
}

func (d *dictionary) store(value []byte) {
	size, last := 4+len(value), len(d.blocks)-1
	if last < 0 || len(d.blocks[last])+size > cap(d.blocks[last]) {
		d.blocks = append(d.blocks, newBlock(max(size, min(d.bytes, 1<<blockBits))))
		last++
	}
	d.places = append(grow(d.places, 1), uint32(last<<blockBits|len(d.blocks[last])))
	d.blocks[last] = append(binary.LittleEndian.AppendUint32(d.blocks[last], uint32(len(value))), value...)
	d.bytes += size
}

// spareBlocks are those of row groups that have been written.
var spareBlocks = spare.Stack[[]byte]{Limit: 64}

func newBlock(size int) []byte {
	if size == 1<<blockBits {
		if block, found := spareBlocks.Take(); found {
			return block
		}
	}
	return make([]byte, 0, size)
}

func (d *dictionary) release() {
	for _, block := range d.blocks {
		if cap(block) == 1<<blockBits {
			spareBlocks.Put(block[:0])
		}
	}
	*d = dictionary{}
}

func (d *dictionary) id(value []byte) uint32 { return d.idOf(value, hashOf(value)) }

func hashOf(value []byte) uint64 { return xxh3.Hash(value) >> 32 }

// warm reads the slots of some hashes. In a large table each is a cache miss, and here they overlap.
func (d *dictionary) warm(hashes []uint64) {
	if len(d.slots) == 0 {
		return
	}
	mask, sum := uint64(len(d.slots)-1), uint64(0)
	for _, hash := range hashes {
		sum += d.slots[hash&mask]
	}
	d.warmed = sum
}

func (d *dictionary) idOf(value []byte, hash uint64) uint32 {
	if 2*d.len() >= len(d.slots) {
		d.rehash()
	}
	mask := uint64(len(d.slots) - 1)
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
	d.store(value)
	d.slots[at] = hash<<32 | uint64(d.len())
	return uint32(d.len() - 1)
}

func (d *dictionary) rehash() {
	old := d.slots
	d.slots = make([]uint64, max(16, 2*len(old)))
	clear(d.slots) // a fresh page that is read before it is written is faulted in twice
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
