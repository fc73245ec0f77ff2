package columnar

import (
	"bytes"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// An encoder holds twice its window, so only a few have the large one.
const smallWindow, largeWindow = 512 << 10, 8 << 20

var (
	smallCompressors = sync.OnceValue(func() chan *zstd.Encoder { return newCompressors(smallWindow, runtime.GOMAXPROCS(0)) })
	largeCompressors = sync.OnceValue(func() chan *zstd.Encoder { return newCompressors(largeWindow, min(4, (runtime.GOMAXPROCS(0)+1)/2)) })
)

func newCompressors(window, n int) chan *zstd.Encoder {
	idle := make(chan *zstd.Encoder, n)
	for range n {
		// The files carry a SHA-256, so frames need no checksum.
		z, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1), zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			panic(err) // the options are constants
		}
		idle <- z
	}
	return idle
}

// compressPieces replaces out with one zstd frame of the pieces, and returns their size.
func compressPieces(out *bytes.Buffer, pieces [][]byte) (size int, err error) {
	for _, piece := range pieces {
		size += len(piece)
	}
	idle := smallCompressors()
	if size > 2*smallWindow {
		idle = largeCompressors()
	}
	z := <-idle
	defer func() { idle <- z }()
	out.Reset()
	z.ResetContentSize(out, int64(size))
	for _, piece := range pieces {
		if _, err := z.Write(piece); err != nil {
			return 0, err
		}
	}
	return size, z.Close()
}
