package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Small files may compress as well as they like.
const inflateRatioFrom = 32 << 20

// budget counts what the run, and the file being fetched, have cost. It also
// keeps a failed download apart from damaged content, which look alike to a parser.
type budget struct {
	ctx    context.Context
	limits format.Limits
	// The counts of bytes are atomic, as a file may be fetched and inflated on different cores.
	runBytes, stored, inflated atomic.Int64
	members                    int
	fetchErr                   atomic.Pointer[error]
}

// begin starts a fetched file.
func (b *budget) begin(ctx context.Context, body io.Reader, limits format.Limits) io.Reader {
	b.ctx, b.limits, b.members = ctx, limits, 0
	b.stored.Store(0)
	b.inflated.Store(0)
	b.fetchErr.Store(nil)
	return readerFunc(func(p []byte) (int, error) {
		if err := b.exceeded(); err != nil {
			return 0, err
		}
		n, err := body.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			b.failFetch(err)
		}
		b.stored.Add(int64(n))
		b.runBytes.Add(int64(n))
		return n, err
	})
}

// meter counts one layer of inflated bytes within that file.
func (b *budget) meter(inflated io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := b.exceeded(); err != nil {
			return 0, err
		}
		n, err := inflated.Read(p)
		b.inflated.Add(int64(n))
		b.runBytes.Add(int64(n))
		return n, err
	})
}

func (b *budget) failFetch(err error) { b.fetchErr.Store(&err) }

// fetchFailure returns what broke off the download, if anything did.
func (b *budget) fetchFailure() error {
	if err := b.fetchErr.Load(); err != nil {
		return *err
	}
	return nil
}

func (b *budget) exceeded() error {
	switch stored, inflated := b.stored.Load(), b.inflated.Load(); {
	case b.ctx.Err() != nil:
		b.failFetch(b.ctx.Err())
		return b.ctx.Err()
	case max(stored, inflated) > b.limits.FileBytes:
		return fmt.Errorf("it is larger than %d bytes (limits.file_bytes)", b.limits.FileBytes)
	case b.runBytes.Load() > b.limits.RunBytes:
		return pastRunLimit(b.limits)
	case inflated > inflateRatioFrom && inflated/b.limits.InflateRatio > stored:
		return fmt.Errorf("it inflates to more than %d times its size (limits.inflate_ratio)", b.limits.InflateRatio)
	}
	return nil
}

func pastRunLimit(limits format.Limits) error {
	return fmt.Errorf("the run is larger than %d bytes (limits.run_bytes)", limits.RunBytes)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

type counter struct {
	r   io.Reader
	n   int64
	err error
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n, c.err = c.n+int64(n), err
	return n, err
}
