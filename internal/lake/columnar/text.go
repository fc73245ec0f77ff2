package columnar

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
)

type textColumn struct {
	nullable
	dictionary dictionary
	ids        runs
}

func (c *textColumn) add(values arrow.Array) {
	if encoded, ok := values.(*array.RunEndEncoded); ok {
		c.addRuns(encoded)
		return
	}
	all := textsOf(values)
	c.stretches(values, func(from, to int) {
		for from < to {
			from = c.addSome(all, from, to)
		}
	})
}

// addSome adds the first rows of a stretch, and returns the next. It looks up several
// values at once: each slot must come from main memory, and loads that stand together wait together.
func (c *textColumn) addSome(all texts, from, to int) int {
	const together = 32
	var firsts [together + 1]int
	var hashes [together]uint64
	n := 0
	for ; n < together && from < to; n++ {
		first := all.at(from)
		firsts[n], hashes[n] = from, hashOf(first)
		for from++; from < to && bytes.Equal(first, all.at(from)); {
			from++
		}
	}
	firsts[n] = from
	c.dictionary.warm(hashes[:n])
	for i, hash := range hashes[:n] {
		c.ids.add(c.dictionary.idOf(all.at(firsts[i]), hash), firsts[i+1]-firsts[i])
	}
	return from
}

func (c *textColumn) addRuns(runs *array.RunEndEncoded) {
	values, ends := textsOf(runs.Values()), runs.RunEndsArr().(*array.Int32).Int32Values()
	from, to := runs.Offset(), runs.Offset()+runs.Len()
	for i := runs.GetPhysicalOffset(); from < to; i++ {
		end := min(int(ends[i]), to)
		if runs.Values().IsNull(i) {
			c.addNulls(end - from)
		} else {
			c.repeat(values.at(i), end-from)
		}
		from = end
	}
}

// texts are the buffers of an Arrow array of strings.
type texts struct {
	offsets []int32
	data    []byte
}

func textsOf(values arrow.Array) (t texts) {
	if values.Len() > 0 {
		t.offsets = values.(*array.String).ValueOffsets()
	}
	if data := values.Data().Buffers()[2]; data != nil {
		t.data = data.Bytes()
	}
	return t
}

func (t texts) at(row int) []byte { return t.data[t.offsets[row]:t.offsets[row+1]] }

func (c *textColumn) repeat(value []byte, n int) {
	c.defined.add(1, n)
	c.ids.add(c.dictionary.id(value), n)
}

func (c *textColumn) size() int { return c.defined.size() + c.dictionary.size() + c.ids.size() }

func (c *textColumn) encode(e *encoder) {
	c.startPage(e)
	c.finishPage(e)
}

func (c *textColumn) finishPage(e *encoder) {
	if low, high, ok := c.dictionary.bounds(); ok {
		e.chunk.stats.SetMin(low).SetMax(high)
	}
	if int64(c.dictionary.len()) == c.ids.total {
		// No value repeats, so the dictionary is the column.
		e.dataPage(parquet.Encodings.Plain, c.dictionary.blocks...)
	} else {
		e.dictionaryPages(c.dictionary.blocks, c.dictionary.len(), &c.ids)
	}
	c.dictionary.release()
}

// listColumn holds lists of strings. Its definition levels are 0 for a NULL
// list, 1 for an empty one, 2 for a NULL item and 3 for an item.
type listColumn struct {
	textColumn
	repeated runs
}

func (c *listColumn) addNulls(n int) {
	c.defined.add(0, n)
	c.repeated.add(0, n)
}

func (c *listColumn) add(values arrow.Array) {
	lists := values.(*array.List)
	c.addItems(lists, lists.ListValues().(*array.String), 3)
}

func (c *listColumn) addItems(lists *array.List, items *array.String, itemLevel uint32) {
	for row := range lists.Len() {
		if lists.IsNull(row) {
			c.addNulls(1)
			continue
		}
		from, to := lists.ValueOffsets(row)
		c.repeated.add(0, 1)
		if from == to {
			c.defined.add(1, 1)
			continue
		}
		c.repeated.add(1, int(to-from-1))
		for i := int(from); i < int(to); i++ {
			if items.IsNull(i) {
				c.defined.add(2, 1)
				continue
			}
			c.defined.add(itemLevel, 1)
			c.ids.add(c.dictionary.id([]byte(items.Value(i))), 1)
		}
	}
}

func (c *listColumn) encode(e *encoder) {
	e.chunk.values = c.defined.total
	e.levels(&c.repeated, 1)
	e.levels(&c.defined, 2)
	c.finishPage(e)
}

// mapColumn holds maps from strings to strings, as a list of keys and one of
// values. A key is never NULL, so its highest definition level is 2.
type mapColumn struct{ keys, values listColumn }

func (c *mapColumn) add(values arrow.Array) {
	entries := values.(*array.Map)
	c.keys.addItems(entries.List, entries.Keys().(*array.String), 2)
	c.values.addItems(entries.List, entries.Items().(*array.String), 3)
}

func (c *mapColumn) addNulls(n int) {
	c.keys.addNulls(n)
	c.values.addNulls(n)
}

func (c *mapColumn) size() int { return c.keys.size() + c.values.size() }
