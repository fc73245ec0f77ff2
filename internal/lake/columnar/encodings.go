package columnar

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Parquet's hybrid encoding packs values in groups of eight, but for runs of at least this length.
const shortestRun = 32

// runs is a list of levels or dictionary ids, in which long runs take no room.
type runs struct {
	loose []uint32
	long  []run
	// last is the run that may still grow.
	last  run
	total int64
}

// run stands before loose[at].
type run struct{ value, length, at uint32 }

func (r *runs) add(value uint32, n int) {
	switch r.total += int64(n); {
	case value == r.last.value:
		r.last.length += uint32(n)
		return
	case r.last.length == 1 && len(r.loose) < cap(r.loose): // as in nearly every row of a column of messages
		r.loose = append(r.loose, r.last.value)
	default:
		r.endRun()
	}
	r.last.value, r.last.length = value, uint32(n)
}

func (r *runs) endRun() {
	if r.last.length >= shortestRun {
		r.long = append(r.long, run{r.last.value, r.last.length, uint32(len(r.loose))})
	} else {
		r.loose = grow(r.loose, int(r.last.length))
		for range r.last.length {
			r.loose = append(r.loose, r.last.value)
		}
	}
	r.last.length = 0
}

func (r *runs) size() int { return 4*len(r.loose) + 12*len(r.long) }

// appendHybrid writes Parquet's mix of runs and bit-packed groups of eight.
func (r *runs) appendHybrid(out []byte, width int) []byte {
	r.endRun()
	from := uint32(0)
	for _, long := range r.long {
		// A run gives up its first values to fill the last group before it.
		loose := r.loose[from:long.at]
		out, from = appendGroups(out, loose, long.value, width), long.at
		out = binary.AppendUvarint(out, uint64(int(long.length)-(-len(loose)&7))<<1)
		out = binary.LittleEndian.AppendUint32(out, long.value)
		out = out[:len(out)-4+(width+7)/8]
	}
	return appendGroups(out, r.loose[from:], 0, width)
}

func appendGroups(out []byte, values []uint32, filler uint32, width int) []byte {
	if len(values) == 0 {
		return out
	}
	whole := len(values) &^ 7
	out = binary.AppendUvarint(out, uint64((len(values)+7)/8<<1|1))
	if out = appendPacked(out, values[:whole], width); whole == len(values) {
		return out
	}
	last := [8]uint32{filler, filler, filler, filler, filler, filler, filler, filler}
	copy(last[:], values[whole:])
	return appendPacked(out, last[:], width)
}

// grow makes room for n more by doubling. append grows large slices by a
// quarter, which copies each byte five times.
func grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n)), s...)
}

// widthOf returns the bits needed for values up to highest. Beyond a few it
// rounds up to whole bytes, since zstd finds no repeats in shifted ones.
func widthOf(highest uint64) int {
	width := bits.Len64(highest)
	if width <= 2 {
		return width
	}
	return (width + 7) &^ 7
}

// appendPacked packs values of a width that widthOf gave, lowest bit first.
func appendPacked[T uint8 | uint32 | int64](out []byte, values []T, width int) []byte {
	if width == 0 {
		return out
	}
	start, size := len(out), (len(values)*width+7)/8
	out = grow(out, size+8)
	room := out[start : start+size+8]
	if width%8 == 0 {
		for i, v := range values {
			binary.LittleEndian.PutUint64(room[i*width/8:], uint64(v))
		}
	} else {
		clear(room)
		for i, v := range values {
			room[i*width/8] |= byte(v) << (i * width % 8)
		}
	}
	return out[:start+size]
}

const deltaBlock, miniblocks, miniblock = 128, 4, 32

// deltas encodes integers as DELTA_BINARY_PACKED, a block at a time as they come.
type deltas struct {
	count                        int
	first, last, least, greatest int64
	open                         []int64 // the deltas of the block that is not full yet
	packed                       []byte
}

func (d *deltas) add(values []int64) {
	for _, v := range values {
		if d.count++; d.count == 1 {
			d.first, d.last, d.least, d.greatest = v, v, v, v
			continue
		}
		d.open = append(d.open, v-d.last)
		d.last, d.least, d.greatest = v, min(d.least, v), max(d.greatest, v)
		if len(d.open) == deltaBlock {
			d.packBlock()
		}
	}
}

func (d *deltas) packBlock() {
	if len(d.open) == 0 {
		return
	}
	least := slices.Min(d.open)
	d.packed = binary.AppendVarint(d.packed, least)
	widths := len(d.packed)
	d.packed = append(d.packed, make([]byte, miniblocks)...)
	for from := 0; from < len(d.open); from += miniblock {
		var padded [miniblock]int64
		var used uint64
		for i, delta := range d.open[from:min(len(d.open), from+miniblock)] {
			padded[i] = delta - least
			used |= uint64(padded[i])
		}
		d.packed[widths+from/miniblock] = byte(widthOf(used))
		d.packed = appendPacked(d.packed, padded[:], widthOf(used))
	}
	d.open = d.open[:0]
}

func (d *deltas) appendHeader(out []byte) []byte {
	for _, v := range []uint64{deltaBlock, miniblocks, uint64(d.count)} {
		out = binary.AppendUvarint(out, v)
	}
	return binary.AppendVarint(out, d.first)
}
