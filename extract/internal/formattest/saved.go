package formattest

import (
	"bytes"
	"compress/gzip"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
)

type form struct {
	name string
	save func([]byte) []byte
}

// A saved file has one form of each layer.
var layers = [][]form{
	{{"plain", slices.Clone[[]byte]}, {"coloured", inLogs("\x1b[0;32m", "\x1b[0m")}, {"redrawn", inLogs("10%\r99%\r", "")}},
	{{"LF", slices.Clone[[]byte]}, {"CRLF", func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }}},
	{{"UTF-8", slices.Clone[[]byte]}, {"with a mark", func(text []byte) []byte { return append([]byte("\xef\xbb\xbf"), text...) }}, {"UTF-16", utf16}},
	{{"uncompressed", slices.Clone[[]byte]}, {"gzip", Gzip}, {"zstd", Zstd}, {"xz", XZ}},
}

func savedAtRandom(random *rand.Rand) (names string, save func([]byte) []byte) {
	var forms []form
	for _, layer := range layers {
		f := layer[random.IntN(len(layer))]
		forms, names = append(forms, f), names+", "+f.name
	}
	return strings.TrimPrefix(names, ", "), func(content []byte) []byte {
		for _, f := range forms {
			content = f.save(content)
		}
		return content
	}
}

// inLogs wraps each line of a file that is no document, since those do not pass through a terminal.
func inLogs(before, after string) func([]byte) []byte {
	return func(text []byte) (saved []byte) {
		if len(text) == 0 || bytes.IndexByte([]byte("<{[-0"), text[0]) >= 0 || bytes.HasPrefix(text, []byte("a")) || bytes.HasPrefix(text, []byte("This file")) {
			return text
		}
		for line := range bytes.Lines(text) {
			if line = bytes.TrimSuffix(line, []byte("\n")); len(line) > 0 {
				line = slices.Concat([]byte(before), line, []byte(after))
			}
			saved = append(append(saved, line...), '\n')
		}
		return saved
	}
}

func utf16(text []byte) []byte {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text))
}

// Gzip compresses content.
func Gzip(content []byte) []byte {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write(content))
	return must(&out, w.Close()).Bytes()
}

// Zstd compresses content.
func Zstd(content []byte) []byte { return zstdEncoder.EncodeAll(content, nil) }

var zstdEncoder = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true)))

// XZ compresses content.
func XZ(content []byte) []byte {
	var out bytes.Buffer
	w := must(xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&out))
	must(w.Write(content))
	return must(&out, w.Close()).Bytes()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func damage(random *rand.Rand, content []byte) []byte {
	if len(content) == 0 {
		return content
	}
	from := random.IntN(len(content))
	to := min(len(content), from+random.IntN(40))
	switch random.IntN(4) {
	case 0:
		return content[:from]
	case 1:
		return content[from:]
	case 2:
		return bytes.ReplaceAll(content, []byte("\n"), []byte(" "))
	}
	return slices.Concat(content[:from], []byte("\xff\x1b\"\r<{"[random.IntN(6):]), content[to:])
}
