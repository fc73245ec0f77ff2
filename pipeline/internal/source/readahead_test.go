package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/flakehouse/flakehouse/extract"
)

// bodies counts the bodies that were opened, and those that still are.
type bodies struct{ opened, open atomic.Int64 }

type countedBody struct {
	io.Reader
	of *bodies
}

func (b countedBody) Close() error { b.of.open.Add(-1); return nil }

func (b *bodies) file(path string, listed int, content io.Reader) extract.File {
	return extract.File{Path: path, Size: int64(listed), Open: func(context.Context) (io.ReadCloser, error) {
		b.opened.Add(1)
		b.open.Add(1)
		return countedBody{content, b}, nil
	}}
}

func readFile(t *testing.T, file extract.File) (string, error) {
	body, err := file.Open(t.Context())
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return string(content), err
}

func TestReadAheadIsBoundedAndLosesNothing(t *testing.T) {
	var b bodies
	var in extract.Input
	content := func(i int) string { return strings.Repeat(fmt.Sprint(i), 100) }
	for i := range 80 {
		listed := []int{len(content(i)), 10, 0}[i%3] // as it is, and gzip-encoded
		in.Files = append(in.Files, b.file(fmt.Sprintf("%02d.log", i), listed, strings.NewReader(content(i))))
	}
	ahead := NewReadAhead(t.Context(), in, extract.HeavyFailed)
	ahead.Fill()
	if n := b.opened.Load(); n != aheadFiles {
		t.Errorf("%d files were fetched ahead", n)
	}
	for _, i := range []int{0, 1, 2, 5, 50, 51, 52, 53} {
		if got, err := readFile(t, ahead.Input.Files[i]); got != content(i) || err != nil {
			t.Errorf("file %d is %q, %v", i, got, err)
		}
	}
	ahead.Close()
	if n := b.open.Load(); n != 0 {
		t.Errorf("%d bodies were left open", n)
	}
}

func TestReadAheadPassesOnACutDownload(t *testing.T) {
	var b bodies
	cut := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
	ahead := NewReadAhead(t.Context(), extract.Input{Files: []extract.File{b.file("a.log", 8, cut)}}, extract.HeavyFailed)
	defer ahead.Close()
	if _, err := readFile(t, ahead.Input.Files[0]); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
