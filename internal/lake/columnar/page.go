package columnar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// chunk is one encoded column of a row group: a dictionary page or none, then one data page.
type chunk struct {
	data            *io.SectionReader
	dictionaryBytes int64
	inflatedBytes   int64
	values          int64
	encoding        parquet.Encoding
	stats           metadata.EncodedStatistics
}

// encoder holds the buffers for making one chunk at a time.
type encoder struct {
	chunk      chunk
	out        []byte // the chunk's pages so far
	page       []byte // the data page before compression
	compressed bytes.Buffer
	err        error
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func (e *encoder) begin() { e.chunk, e.out, e.page, e.err = chunk{}, e.out[:0], e.page[:0], nil }

// levels adds repetition or definition levels to the page, behind their length.
func (e *encoder) levels(levels *runs, width int) {
	start := len(e.page)
	e.page = levels.appendHybrid(append(e.page, 0, 0, 0, 0), width)
	binary.LittleEndian.PutUint32(e.page[start:], uint32(len(e.page)-start-4))
}

func (e *encoder) dictionaryPages(plain [][]byte, words int, ids *runs) {
	e.writePage(dictionaryPageKind, plain, int64(words), int64(parquet.Encodings.Plain))
	e.chunk.dictionaryBytes = int64(len(e.out))
	width := max(1, widthOf(uint64(words-1)))
	e.page = ids.appendHybrid(append(e.page, byte(width)), width)
	e.dataPage(parquet.Encodings.RLEDict)
}

// dataPage writes e.page, followed by any values that are encoded already.
func (e *encoder) dataPage(encoding parquet.Encoding, values ...[]byte) {
	e.chunk.encoding = encoding
	levels := int64(parquet.Encodings.RLE)
	e.writePage(dataPageKind, append([][]byte{e.page}, values...), e.chunk.values, int64(encoding), levels, levels)
}

// pageKind is a Parquet PageType, and the field of PageHeader that holds its details.
type pageKind struct{ pageType, field byte }

var (
	dataPageKind       = pageKind{pageType: 0, field: 5}
	dictionaryPageKind = pageKind{pageType: 2, field: 7}
)

// writePage compresses a page behind its PageHeader. In Thrift's compact
// protocol a field is a byte of id step and type, then a zigzag varint.
func (e *encoder) writePage(kind pageKind, content [][]byte, details ...int64) {
	const nextInt32, structType, stop = 1<<4 | 5, 12, 0
	size, err := compressPieces(&e.compressed, content)
	e.err = errors.Join(e.err, err)
	start := len(e.out)
	for _, v := range []int64{int64(kind.pageType), int64(size), int64(e.compressed.Len())} {
		e.out = binary.AppendVarint(append(e.out, nextInt32), v)
	}
	e.out = append(e.out, (kind.field-3)<<4|structType)
	for _, v := range details {
		e.out = binary.AppendVarint(append(e.out, nextInt32), v)
	}
	e.out = append(e.out, stop, stop)
	e.chunk.inflatedBytes += int64(len(e.out) - start + size)
	e.out = append(e.out, e.compressed.Bytes()...)
}
