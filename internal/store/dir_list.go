package store

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// List yields regular files, and links to regular files inside the folder.
// Other links, devices and pipes are left out.
func (d *Dir) List(ctx context.Context, opt ListOptions) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		root, err := os.OpenRoot(d.path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(Object{}, d.describe("list", "", err))
			}
			return
		}
		defer root.Close()
		walk := dirWalk{dir: d, root: root, opt: opt, yield: yield}
		walk.visit(ctx, opt.Prefix[:strings.LastIndex(opt.Prefix, "/")+1])
	}
}

type dirWalk struct {
	dir   *Dir
	root  *os.Root
	opt   ListOptions
	yield func(Object, error) bool
}

type dirEntry struct {
	key string // a folder's ends in a slash, which gives a bucket's order
	fs.DirEntry
}

// visit lists one folder and reports whether the walk goes on.
func (w *dirWalk) visit(ctx context.Context, prefix string) bool {
	entries, err := w.read(ctx, prefix)
	if err != nil {
		w.yield(Object{}, w.dir.describe("list", prefix, err))
		return false
	}
	for _, entry := range entries {
		more := true
		switch {
		case w.opt.past(entry.key):
			return false
		case entry.IsDir() && !w.opt.Shallow:
			if entry.key >= w.opt.StartAt || strings.HasPrefix(w.opt.StartAt, entry.key) {
				more = w.visit(ctx, entry.key)
			}
		case entry.key < w.opt.StartAt:
		case entry.IsDir():
			more = w.yield(Object{Key: entry.key, IsPrefix: true}, nil)
		default:
			more = w.file(entry)
		}
		if !more {
			return false
		}
	}
	return true
}

func (w *dirWalk) read(ctx context.Context, prefix string) ([]dirEntry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	folder, err := w.open(prefix)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	found, err := folder.ReadDir(-1)
	var entries []dirEntry
	for _, entry := range found {
		key := prefix + entry.Name()
		if entry.IsDir() {
			key += "/"
		}
		if strings.HasPrefix(key, w.opt.Prefix) {
			entries = append(entries, dirEntry{key, entry})
		}
	}
	slices.SortFunc(entries, func(a, b dirEntry) int { return strings.Compare(a.key, b.key) })
	return entries, err
}

func (w *dirWalk) open(prefix string) (*os.File, error) {
	if checkKey(prefix+"file") == nil {
		if folder, err := openWithoutLinks(w.dir.URL(prefix) + "/."); err == nil {
			return folder, nil
		}
	}
	return w.root.OpenFile(prefix+".", readFlags, 0)
}

func (w *dirWalk) file(entry dirEntry) bool {
	info, err := entry.Info()
	if entry.Type()&fs.ModeSymlink != 0 {
		if info, err = w.root.Stat(entry.key); err != nil {
			return true // dangling, or leads outside
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return true // deleted since the folder was read
	}
	if err != nil {
		w.yield(Object{}, w.dir.describe("list", entry.key, err))
		return false
	}
	if !info.Mode().IsRegular() {
		return true
	}
	modified := info.ModTime()
	return w.yield(Object{Key: entry.key, Size: info.Size(), Modified: modified, Version: strconv.FormatInt(modified.UnixNano(), 10)}, nil)
}
