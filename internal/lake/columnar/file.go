package columnar

import (
	"bytes"
	"encoding/binary"
	"io"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const magic = "PAR1"

var properties = parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd))

// Assemble returns the Parquet file that holds the groups. Its bytes stay in
// their spool until they are read.
func Assemble(schema *arrow.Schema, groups []Group) (*io.SectionReader, error) {
	columns, err := pqarrow.ToParquet(schema, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	footer := metadata.NewFileMetadataBuilder(columns, properties, nil)
	var file pieces
	file.addBytes([]byte(magic))
	for i, group := range groups {
		described := footer.AppendRowGroup()
		described.SetNumRows(int(group.Rows))
		for _, c := range group.chunks {
			if err := c.describe(described.NextColumnChunk(), file.size); err != nil {
				return nil, err
			}
			file.add(c.data)
		}
		if err := described.Finish(0, int16(i)); err != nil {
			return nil, err
		}
	}
	finished, err := footer.Finish()
	if err != nil {
		return nil, err
	}
	var tail bytes.Buffer
	if _, err := finished.WriteTo(&tail, nil); err != nil {
		return nil, err
	}
	file.addBytes(append(binary.LittleEndian.AppendUint32(tail.Bytes(), uint32(tail.Len())), magic...))
	return io.NewSectionReader(&file, 0, file.size), nil
}

func (c chunk) describe(column *metadata.ColumnChunkMetaDataBuilder, offset int64) error {
	info := metadata.ChunkMetaInfo{
		NumValues:        c.values,
		IndexPageOffset:  -1,
		DataPageOffset:   offset + c.dictionaryBytes,
		CompressedSize:   c.data.Size(),
		UncompressedSize: c.inflatedBytes,
	}
	pages := metadata.EncodingStats{DataEncodingStats: map[parquet.Encoding]int32{c.encoding: 1}}
	if c.dictionaryBytes > 0 {
		info.DictPageOffset = offset
		pages.DictEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
	}
	column.SetStats(c.stats)
	return column.Finish(info, c.dictionaryBytes > 0, false, pages)
}

// pieces reads several sections as one.
type pieces struct {
	sections []*io.SectionReader
	starts   []int64
	size     int64
}

func (p *pieces) add(section *io.SectionReader) {
	p.sections, p.starts = append(p.sections, section), append(p.starts, p.size)
	p.size += section.Size()
}

func (p *pieces) addBytes(data []byte) {
	p.add(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func (p *pieces) ReadAt(out []byte, offset int64) (int, error) {
	done := 0
	first := sort.Search(len(p.starts), func(i int) bool { return p.starts[i] > offset }) - 1
	for i := first; i < len(p.sections) && done < len(out); i++ {
		from := offset + int64(done) - p.starts[i]
		want := min(int64(len(out)-done), p.sections[i].Size()-from)
		n, err := p.sections[i].ReadAt(out[done:done+int(want)], from)
		if done += n; int64(n) < want {
			return done, err
		}
	}
	if done < len(out) {
		return done, io.EOF
	}
	return done, nil
}
