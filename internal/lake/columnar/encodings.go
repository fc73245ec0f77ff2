package columnar

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// runs is a run-length list of levels or dictionary ids.
type runs []run

type run struct{ value, length uint32 }

func (r *runs) add(value uint32, n int) {
	if last := len(*r) - 1; last >= 0 && (*r)[last].value == value {
		(*r)[last].length += uint32(n)
	} else if n > 0 {
		*r = append(grow(*r, 1), run{value, uint32(n)})
	}
}

func (r runs) size() int { return 8 * len(r) }

func (r runs) total() (n int64) {
	for _, each := range r {
		n += int64(each.length)
	}
	return n
}

func (r runs) count(value uint32) (n int64) {
	for _, each := range r {
		if each.value == value {
			n += int64(each.length)
		}
	}
	return n
}

// appendHybrid writes Parquet's mix of runs and bit-packed groups of eight.
func (e *encoder) appendHybrid(out []byte, values runs, width int) []byte {
	const shortestRun = 32
	loose := e.loose[:0]
	flush := func() {
		if len(loose) > 0 {
			out = binary.AppendUvarint(out, uint64(len(loose)/8<<1|1))
			out, loose = appendPacked(out, loose, width), loose[:0]
		}
	}
	for _, r := range values {
		packed := r.length
		if r.length >= shortestRun {
			packed = uint32(-len(loose) & 7)
		}
		for range packed {
			loose = append(loose, r.value)
		}
		if packed < r.length {
			flush()
			out = binary.AppendUvarint(out, uint64(r.length-packed)<<1)
			out = binary.LittleEndian.AppendUint32(out, r.value)
			out = out[:len(out)-4+(width+7)/8]
		}
	}
	loose = append(loose, make([]uint32, -len(loose)&7)...)
	flush()
	e.loose = loose
	return out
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
