package columnar

import (
	"fmt"
	"io"
	"os"
	"sync"
)

// Spool keeps encoded groups in a temporary file that has no name, so a kill
// leaves nothing behind. The zero value is ready, and safe for concurrent use.
type Spool struct {
	mu   sync.Mutex
	file *os.File
	size int64
}

func (s *Spool) reserve(n int64) (*os.File, int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		file, err := os.CreateTemp("", "flakehouse-spool-")
		if err != nil {
			return nil, 0, err
		}
		s.file = file
		if err := os.Remove(file.Name()); err != nil {
			return nil, 0, err
		}
	}
	s.size += n
	return s.file, s.size - n, nil
}

func (s *Spool) write(data []byte) (*io.SectionReader, error) {
	file, at, err := s.reserve(int64(len(data)))
	if err == nil {
		_, err = file.WriteAt(data, at)
	}
	if err != nil {
		return nil, fmt.Errorf("keep rows in the temporary folder (TMPDIR moves it): %w", err)
	}
	return io.NewSectionReader(file, at, int64(len(data))), nil
}

func (s *Spool) copy(from *io.SectionReader) (*io.SectionReader, error) {
	data := make([]byte, from.Size())
	if _, err := from.ReadAt(data, 0); err != nil {
		return nil, err
	}
	return s.write(data)
}

// Close frees the spool and every group in it.
func (s *Spool) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.file.Close()
		s.file, s.size = nil, 0
	}
}
