package lake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/internal/store"
)

const (
	defaultCacheBytes = 10 << 30
	parallelTransfers = 16
	// leaseTime protects a path that was handed out from every process's eviction.
	leaseTime = 15 * time.Minute
)

var cachedName = regexp.MustCompile(`^[0-9a-f]{64}\.parquet(\.\d+\.part)?$`)

// cache keeps local copies of a remote lake's files, named by their hash so
// that none goes stale. A copy's modification time is when it was last used,
// or when its lease ends, which lets processes share the folder without a lock.
type cache struct {
	store   store.Store
	dir     string
	limit   int64
	now     func() time.Time
	unswept atomic.Int64
}

func newCache(s store.Store, opt Options) *cache {
	c := &cache{store: s, dir: opt.CacheDir, limit: cmp.Or(opt.CacheBytes, defaultCacheBytes), now: time.Now}
	if c.dir == "" {
		if user, err := os.UserCacheDir(); err == nil {
			c.dir = filepath.Join(user, "flakehouse")
		} else {
			c.dir = filepath.Join(os.TempDir(), fmt.Sprintf("flakehouse-cache-%d", os.Getuid()))
		}
	}
	if abs, err := filepath.Abs(c.dir); err == nil {
		c.dir = abs
	}
	c.unswept.Store(c.limit) // so that even a short-lived process sweeps once
	return c
}

func (c *cache) path(f File) string { return filepath.Join(c.dir, f.SHA256+".parquet") }

// lease makes files present, and keeps them so for leaseTime even beyond the limit.
func (c *cache) lease(ctx context.Context, files []File) ([]string, error) {
	paths := make([]string, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelTransfers)
	for i, f := range files {
		paths[i] = c.path(f)
		group.Go(func() error {
			file, err := c.fetch(ctx, f, leaseTime)
			if err != nil {
				return err
			}
			return file.Close()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A long download must not use up the lease of the files that came first.
	for _, path := range paths {
		c.keepUntil(path, c.now().Add(leaseTime))
	}
	c.sweep()
	return paths, nil
}

// open needs no lease, since an open file survives eviction.
func (c *cache) open(ctx context.Context, f File) (*os.File, error) {
	file, err := c.fetch(ctx, f, 0)
	if c.unswept.Load() > c.limit/16 {
		c.sweep()
	}
	return file, err
}

func (c *cache) fetch(ctx context.Context, f File, lease time.Duration) (*os.File, error) {
	if file, err := os.Open(c.path(f)); err == nil {
		if info, err := file.Stat(); err == nil && info.Size() == f.Bytes {
			c.keepUntil(c.path(f), c.now().Add(lease))
			return file, nil
		}
		file.Close()
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the cache folder: %w", err)
	}
	file, err := os.CreateTemp(c.dir, filepath.Base(c.path(f))+".*.part")
	if err != nil {
		return nil, fmt.Errorf("write to the cache folder: %w", err)
	}
	if err = copyChecked(ctx, c.store, f, file); err == nil {
		until := c.now().Add(lease)
		err = errors.Join(os.Chtimes(file.Name(), until, until), os.Rename(file.Name(), c.path(f)))
	}
	if err != nil {
		file.Close()
		os.Remove(file.Name())
		return nil, err
	}
	c.unswept.Add(f.Bytes)
	return file, nil
}

func (c *cache) keepUntil(path string, until time.Time) {
	if info, err := os.Stat(path); err == nil && info.ModTime().Before(until) {
		os.Chtimes(path, until, until) //nolint:errcheck // At worst the copy is fetched again.
	}
}

// sweep removes the copies used longest ago until the rest fit, and the parts
// that killed downloads left. A failure only leaves the folder too large.
func (c *cache) sweep() {
	c.unswept.Store(0)
	entries, _ := os.ReadDir(c.dir)
	var copies []fs.FileInfo
	var size int64
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil || !cachedName.MatchString(entry.Name()):
		case filepath.Ext(entry.Name()) == ".parquet":
			copies, size = append(copies, info), size+info.Size()
		case time.Since(info.ModTime()) > leaseTime:
			os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
	slices.SortFunc(copies, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range copies {
		if size <= c.limit || info.ModTime().After(c.now()) {
			return
		}
		os.Remove(filepath.Join(c.dir, info.Name()))
		size -= info.Size()
	}
}

var errChanged = errors.New("its content is not what was committed")

// copyChecked streams a file from the store, and fails if it is not the one that the manifest names.
func copyChecked(ctx context.Context, s store.Store, f File, to io.Writer) error {
	body, err := s.Get(ctx, f.Path)
	if err != nil {
		return err
	}
	defer body.Close()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(hash, to), body)
	if err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); size != f.Bytes || sum != f.SHA256 {
		return fmt.Errorf("%s: %w: %d bytes with SHA-256 %.12s, not %d with %.12s", s.URL(f.Path), errChanged, size, sum, f.Bytes, f.SHA256)
	}
	return nil
}
