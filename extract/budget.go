package extract

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Small files may compress as well as they like.
const inflateRatioFrom = 32 << 20

// budget counts what the run, and the file being fetched, have cost. It also
// keeps a failed download apart from damaged content, which look alike to a parser.
type budget struct {
	ctx      context.Context
	limits   format.Limits
	runBytes int64

	stored, inflated int64
	members          int
	fetchErr         error
}

// begin starts a fetched file.
func (b *budget) begin(ctx context.Context, body io.Reader, limits format.Limits) io.Reader {
	*b = budget{ctx: ctx, limits: limits, runBytes: b.runBytes}
	return readerFunc(func(p []byte) (int, error) {
		if err := b.exceeded(); err != nil {
			return 0, err
		}
		n, err := body.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			b.fetchErr = err
		}
		b.stored += int64(n)
		b.runBytes += int64(n)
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
		b.inflated += int64(n)
		b.runBytes += int64(n)
		return n, err
	})
}

func (b *budget) exceeded() error {
	switch {
	case b.ctx.Err() != nil:
		b.fetchErr = b.ctx.Err()
		return b.fetchErr
	case max(b.stored, b.inflated) > b.limits.FileBytes:
		return fmt.Errorf("it is larger than %d bytes (limits.file_bytes)", b.limits.FileBytes)
	case b.runBytes > b.limits.RunBytes:
		return pastRunLimit(b.limits)
	case b.inflated > inflateRatioFrom && b.inflated/b.limits.InflateRatio > b.stored:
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
