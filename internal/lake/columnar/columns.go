package columnar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
)

// nullable holds the definition levels of a flat column: 1 for a value, 0 for NULL.
type nullable struct {
	defined runs
	nulls   int64
}

func (c *nullable) addNulls(n int) {
	c.defined.add(0, n)
	c.nulls += int64(n)
}

// stretches records which rows are NULL, and calls each for every stretch of rows that are not.
func (c *nullable) stretches(values arrow.Array, each func(from, to int)) {
	n, bitmap, offset := values.Len(), values.NullBitmapBytes(), values.Data().Offset()
	for from, to := 0, n; from < n; from = to {
		valid := values.NullN() == 0
		if !valid && values.NullN() < n {
			valid, to = bitutil.BitIsSet(bitmap, offset+from), endOfStretch(bitmap, offset+from, offset+n)-offset
		}
		if valid {
			c.defined.add(1, to-from)
			each(from, to)
		} else {
			c.addNulls(to - from)
		}
	}
}

// endOfStretch returns the place of the first bit that differs from the one at from, or end.
func endOfStretch(bitmap []byte, from, end int) int {
	same := -(bitmap[from/8] >> (from % 8) & 1)
	for at := from; at < end; at = at&^7 + 8 {
		if others := (bitmap[at/8] ^ same) >> (at % 8); others != 0 {
			return min(end, at+bits.TrailingZeros8(others))
		}
	}
	return end
}

// startPage writes the levels, after which the caller adds the values to e.page.
func (c *nullable) startPage(e *encoder) {
	e.chunk.values = c.defined.total
	e.chunk.stats.SetNullCount(c.nulls)
	e.levels(&c.defined, 1)
}

type dateColumn struct {
	nullable
	days []arrow.Date32 // a file holds one day, so a search of this is short
	ids  runs
}

func (c *dateColumn) add(values arrow.Array) {
	days := values.(*array.Date32).Date32Values()
	c.stretches(values, func(from, to int) {
		for _, day := range days[from:to] {
			c.ids.add(c.id(day), 1)
		}
	})
}

func (c *dateColumn) repeat(day arrow.Date32, n int) {
	c.defined.add(1, n)
	c.ids.add(c.id(day), n)
}

func (c *dateColumn) id(day arrow.Date32) uint32 {
	at := slices.Index(c.days, day)
	if at < 0 {
		at, c.days = len(c.days), append(c.days, day)
	}
	return uint32(at)
}

func (c *dateColumn) size() int { return c.defined.size() + c.ids.size() }

func (c *dateColumn) encode(e *encoder) {
	c.startPage(e)
	if len(c.days) == 0 {
		e.dataPage(parquet.Encodings.Plain)
		return
	}
	var plain []byte
	for _, day := range c.days {
		plain = binary.LittleEndian.AppendUint32(plain, uint32(day))
	}
	e.chunk.stats.SetMin(binary.LittleEndian.AppendUint32(nil, uint32(slices.Min(c.days))))
	e.chunk.stats.SetMax(binary.LittleEndian.AppendUint32(nil, uint32(slices.Max(c.days))))
	e.dictionaryPages([][]byte{plain}, len(c.days), &c.ids)
}

// integerColumn holds 64-bit integers and timestamps.
type integerColumn struct {
	nullable
	values deltas
}

func (c *integerColumn) add(values arrow.Array) {
	if values.Len() == 0 {
		return
	}
	integers := arrow.GetValues[int64](values.Data(), 1)
	c.stretches(values, func(from, to int) { c.values.add(integers[from:to]) })
}

func (c *integerColumn) size() int { return c.defined.size() + len(c.values.packed) }

func (c *integerColumn) encode(e *encoder) {
	c.startPage(e)
	if c.values.count == 0 {
		e.dataPage(parquet.Encodings.Plain)
		return
	}
	e.chunk.stats.SetMin(binary.LittleEndian.AppendUint64(nil, uint64(c.values.least)))
	e.chunk.stats.SetMax(binary.LittleEndian.AppendUint64(nil, uint64(c.values.greatest)))
	c.values.packBlock()
	e.page = c.values.appendHeader(e.page)
	e.dataPage(parquet.Encodings.DeltaBinaryPacked, c.values.packed)
}

type numberColumn struct {
	nullable
	plain []byte
}

func (c *numberColumn) add(values arrow.Array) {
	numbers := values.(*array.Float64).Float64Values()
	c.stretches(values, func(from, to int) {
		for _, number := range numbers[from:to] {
			c.plain = binary.LittleEndian.AppendUint64(c.plain, math.Float64bits(number))
		}
	})
}

func (c *numberColumn) size() int { return c.defined.size() + len(c.plain) }

func (c *numberColumn) encode(e *encoder) {
	c.startPage(e)
	e.dataPage(parquet.Encodings.Plain, c.plain)
}

type flagColumn struct {
	nullable
	flags []uint8
}

func (c *flagColumn) add(values arrow.Array) {
	flags := values.(*array.Boolean)
	c.stretches(values, func(from, to int) {
		for i := from; i < to; i++ {
			var bit uint8
			if flags.Value(i) {
				bit = 1
			}
			c.flags = append(c.flags, bit)
		}
	})
}

func (c *flagColumn) size() int { return c.defined.size() + len(c.flags) }

func (c *flagColumn) encode(e *encoder) {
	c.startPage(e)
	e.page = appendPacked(e.page, c.flags, 1)
	e.dataPage(parquet.Encodings.Plain)
}
