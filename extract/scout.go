package extract

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
	"github.com/flakehouse/flakehouse/internal/decode"
	"github.com/flakehouse/flakehouse/internal/resources"
)

const (
	// scoutFrom is how much of a file is read before a second core is worth starting.
	scoutFrom  = 4 << 20
	blockBytes = 256 << 10
	mostBlocks = 8
)

// scout reads a large file ahead of its parser, on a core that no other run needs. It takes over the
// reading and inflating, and puts the signatures of the coming lines in the cache. The parser must see
// the lines in order, so this is the part of one file that can be shared. Rows are the same without it.
// On two cores the signatures alone take about a sixth off the time of one large job log.
type scout struct {
	source     io.Reader
	installers *Installers
	// inflates is true where reading is work enough, whatever the bytes are.
	inflates bool
	read     int64

	current     block
	offset      int
	ready, free chan block
	stop        chan struct{}
	reading     sync.WaitGroup
}

type block struct {
	data []byte
	err  error
}

func (s *scout) Read(p []byte) (int, error) {
	if s.ready == nil {
		n, err := s.source.Read(p)
		if s.read += int64(n); s.read >= scoutFrom && err == nil && resources.HasSpareCore() && (s.inflates || n > 0 && !decode.IsBinary(p[:n])) {
			s.start()
		}
		return n, err
	}
	for s.offset == len(s.current.data) {
		if s.current.err != nil {
			return 0, s.current.err
		}
		s.free <- s.current
		s.current, s.offset = <-s.ready, 0
	}
	n := copy(p, s.current.data[s.offset:])
	s.offset += n
	return n, nil
}

func (s *scout) start() {
	s.ready, s.free, s.stop = make(chan block, mostBlocks), make(chan block, mostBlocks), make(chan struct{})
	for range mostBlocks - 1 { // current is the last
		s.free <- block{}
	}
	s.reading.Go(func() {
		preview := newPreview(s.installers)
		for {
			select {
			case <-s.stop:
				return
			case b := <-s.free:
				// The parser must never wait for a preview.
				if b.fill(s.source); len(s.ready) > 1 && resources.HasSpareCore() {
					preview.read(b.data)
				}
				if s.ready <- b; b.err != nil {
					return
				}
			}
		}
	})
}

// close returns once the source is no longer being read.
func (s *scout) close() {
	if s.stop != nil {
		close(s.stop)
		s.reading.Wait()
	}
}

func (b *block) fill(source io.Reader) {
	defer func() {
		if bug := recover(); bug != nil {
			b.err = fmt.Errorf("its decoder crashed on it, which is a bug in flakehouse: %v", bug)
		}
	}()
	if b.data == nil {
		b.data = make([]byte, blockBytes)
	}
	b.data = b.data[:0] // which it stays after a crash
	n, err := lines.Fill(source, b.data[:blockBytes])
	b.data, b.err = b.data[:n], err
}

// preview guesses the records of a block, each line being one. A wrong guess only wastes an entry of the cache.
type preview struct {
	masker
	file  *format.File
	ahead [lines.GroupSize]line
}

func newPreview(installers *Installers) *preview {
	p := &preview{file: &format.File{Run: &format.Run{}}}
	p.reset(installers)
	installers.use(p.file.Run)
	return p
}

func (p *preview) read(data []byte) {
	defer func() { _ = recover() }() // the parser meets the same line, and reports the bug
	if decode.IsBinary(data) {
		return
	}
	_, _ = lines.Read(bytes.NewReader(data), lines.Options{Longest: blockBytes}, p.readGroup)
}

func (p *preview) readGroup(group []lines.Line) {
	for i, from := range group {
		l := &p.ahead[i]
		l.File = p.file
		l.Reset(from.Text, from.Number)
		peel(&l.Line)
		l.key = p.key(l.Text)
	}
	p.lookUpAll(p.ahead[:len(group)])
	for i := range group {
		if l := &p.ahead[i]; !l.found {
			l.cues = allCues().of(p.file.Run, l.Text, allSleepers)
			p.learn(l.Text, &l.lookup)
		}
	}
}
