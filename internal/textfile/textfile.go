// Package textfile undoes the ways in which editors and shells save text: a
// byte order mark, UTF-16 and Windows line ends.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var utf8Mark = []byte("\xef\xbb\xbf")

// Read returns a small file as UTF-8 with plain line ends.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if decoded := Decoder(data, bytes.NewReader(data)); decoded != nil {
		if data, err = io.ReadAll(decoded); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return []byte(Plain(string(data))), nil
}

var plain = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Plain returns text with plain line ends, and without the no-break spaces that copying from a web page leaves.
func Plain(text string) string { return plain.Replace(text) }

// Decoder returns r as UTF-8 without a byte order mark, given its first bytes.
// It returns nil where r needs no decoding.
func Decoder(head []byte, r io.Reader) io.Reader {
	switch {
	case bytes.HasPrefix(head, utf8Mark):
		_, _ = io.ReadFull(r, make([]byte, len(utf8Mark))) // these are in head
		return r
	case bytes.HasPrefix(head, []byte("\xff\xfe")) || zeroAtEveryOther(head, 1):
		return transform.NewReader(r, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder())
	case bytes.HasPrefix(head, []byte("\xfe\xff")) || zeroAtEveryOther(head, 0):
		return transform.NewReader(r, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder())
	}
	return nil
}

// zeroAtEveryOther recognises mostly ASCII text in UTF-16 without a mark.
func zeroAtEveryOther(head []byte, side int) bool {
	pairs, fitting := min(len(head)/2, 128), 0
	for i := range pairs {
		if head[2*i+side] == 0 && head[2*i+1-side] >= '\t' {
			fitting++
		}
	}
	return pairs >= 4 && fitting*10 >= pairs*9
}
