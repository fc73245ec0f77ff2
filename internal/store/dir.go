package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// TempSuffix ends the name of a file that a Dir is still writing. Such a file
// starts with its final name, and stays behind only after a kill.
const TempSuffix = ".tmp"

// Without O_NONBLOCK, opening a named pipe waits for a writer.
const readFlags = syscall.O_RDONLY | syscall.O_NONBLOCK

// Dir is a Store in a local folder. It follows no link out of that folder.
type Dir struct {
	path string
	sync func(*os.File) error
}

// OpenDir returns the store in a folder, which the first write creates.
func OpenDir(dir string) (*Dir, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(abs); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, not a folder", dir)
	}
	return &Dir{path: abs, sync: (*os.File).Sync}, nil
}

// URL returns the key's absolute path.
func (d *Dir) URL(key string) string { return filepath.Join(d.path, filepath.FromSlash(key)) }

// Get opens a regular file.
func (d *Dir) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	file, err := d.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Open is Get for a reader that needs to seek.
func (d *Dir) Open(ctx context.Context, key string) (*os.File, error) {
	if err := errors.Join(ctx.Err(), checkKey(key)); err != nil {
		return nil, err
	}
	file, err := openWithoutLinks(d.URL(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, d.describe("read", key, err)
	}
	if err != nil {
		err := d.within(ctx, "read", key, func(root *os.Root) (err error) {
			file, err = root.OpenFile(key, readFlags, 0)
			return err
		})
		if errors.Is(err, syscall.ENOTDIR) {
			return nil, d.describe("read", key, fs.ErrNotExist)
		}
		if err != nil {
			return nil, err
		}
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, d.describe("read", key, errors.Join(err, fs.ErrNotExist))
	}
	return file, nil
}

// Create publishes by hard link, since a rename would overwrite and O_EXCL on
// the final name would expose half a file.
func (d *Dir) Create(ctx context.Context, key string, body io.ReadSeeker) error {
	return d.write(ctx, key, body, (*os.Root).Link)
}

// Put publishes by rename.
func (d *Dir) Put(ctx context.Context, key string, body io.ReadSeeker) error {
	return d.write(ctx, key, body, (*os.Root).Rename)
}

// Delete removes a file. Folders stay, since a writer may be about to use them.
func (d *Dir) Delete(ctx context.Context, key string) error {
	err := d.within(ctx, "delete", key, func(root *os.Root) error { return root.Remove(key) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (d *Dir) write(ctx context.Context, key string, body io.ReadSeeker, publish func(root *os.Root, from, to string) error) error {
	if err := d.makeRoot(d.path); err != nil {
		return d.describe("write", key, err)
	}
	return d.within(ctx, "write", key, func(root *os.Root) error {
		if err := root.MkdirAll(path.Dir(key), 0o777); err != nil {
			return err
		}
		temp := key + "." + rand.Text()[:12] + TempSuffix
		defer root.Remove(temp) //nolint:errcheck // A leftover is harmless, and after a rename there is none.
		if err := d.fill(root, temp, body); err != nil {
			return err
		}
		if err := publish(root, temp, key); err != nil {
			return err
		}
		// Every parent is synced, since another process may have made it and died.
		for dir := key; dir != "."; {
			dir = path.Dir(dir)
			if err := d.syncDir(root.Open(dir)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *Dir) fill(root *os.Root, name string, body io.ReadSeeker) error {
	if _, err := body.Seek(0, io.SeekStart); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, body); err == nil {
		err = d.sync(file)
	}
	return errors.Join(err, file.Close())
}

func (d *Dir) makeRoot(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if err := d.makeRoot(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.syncDir(os.Open(parent))
}

func (d *Dir) syncDir(dir *os.File, err error) error {
	if err != nil {
		return err
	}
	defer dir.Close()
	return d.sync(dir)
}

func (d *Dir) within(ctx context.Context, verb, key string, do func(*os.Root) error) error {
	if err := errors.Join(ctx.Err(), checkKey(key)); err != nil {
		return err
	}
	root, err := os.OpenRoot(d.path)
	if err == nil {
		defer root.Close()
		err = do(root)
	}
	return d.describe(verb, key, err)
}

// describe names the whole path once, in place of the system call's relative one.
func (d *Dir) describe(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: verb, Path: d.URL(key), Err: err}
}
