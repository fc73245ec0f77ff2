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

// appendDeltas writes values, of which there is at least one, as DELTA_BINARY_PACKED.
func appendDeltas(out []byte, values []int64) []byte {
	const block, miniblocks, mini = 128, 4, 32
	out = binary.AppendUvarint(out, block)
	out = binary.AppendUvarint(out, miniblocks)
	out = binary.AppendUvarint(out, uint64(len(values)))
	out = binary.AppendVarint(out, values[0])
	for at := 1; at < len(values); at += block {
		var deltas [block]int64
		n := min(block, len(values)-at)
		for i := range n {
			deltas[i] = values[at+i] - values[at+i-1]
		}
		least := slices.Min(deltas[:n])
		out = binary.AppendVarint(out, least)
		widths := len(out)
		out = append(out, make([]byte, miniblocks)...)
		for from := 0; from < n; from += mini {
			var used uint64
			for i := from; i < min(n, from+mini); i++ {
				deltas[i] -= least
				used |= uint64(deltas[i])
			}
			out[widths+from/mini] = byte(widthOf(used))
			out = appendPacked(out, deltas[from:from+mini], widthOf(used))
		}
	}
	return out
}
