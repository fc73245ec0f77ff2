package extract

import (
	"fmt"
	"io"
	"sync"

	"github.com/flakehouse/flakehouse/extract/internal/lines"
	"github.com/flakehouse/flakehouse/internal/resources"
)

const (
	// scoutFrom is how much of a file is read before a second core is worth starting.
	scoutFrom  = 4 << 20
	blockBytes = 256 << 10
	mostBlocks = 8
)

// scout inflates a large file ahead of its parser, on a core that no other run needs.
// On two cores it takes about an eighth off the time of a packed must-gather.
type scout struct {
	source io.Reader
	read   int64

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
		if s.read += int64(n); s.read >= scoutFrom && err == nil && resources.HasSpareCore() {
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
		for {
			select {
			case <-s.stop:
				return
			case b := <-s.free:
				b.fill(s.source)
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
