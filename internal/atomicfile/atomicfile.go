// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Draft is a new file beside the one that it is to replace.
type Draft struct {
	*os.File
	path string
}

// NewDraft starts a replacement for path, or for the file that it links to.
func NewDraft(path string, mode fs.FileMode) (*Draft, error) {
	path = Destination(path)
	// A rename would get round the old file's own permissions.
	if old, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		old.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := os.OpenFile(path+"."+rand.Text()[:8]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, about(path, err)
	}
	return &Draft{file, path}, nil
}

// Commit puts the draft in the file's place, or else discards it.
func (d *Draft) Commit() error {
	err := errors.Join(d.Sync(), d.Close())
	if err == nil {
		err = os.Rename(d.Name(), d.path)
	}
	if err != nil {
		d.Discard()
	}
	return about(d.path, err)
}

// Discard leaves the file as it was.
func (d *Draft) Discard() {
	_, _ = d.Close(), os.Remove(d.Name()) // there is nothing more to try
}

// Write replaces the file at path with data, and keeps its mode. A device or a pipe is simply written to.
func Write(path string, data []byte) error {
	if IsStream(path) {
		return os.WriteFile(path, data, 0o666)
	}
	draft, err := NewDraft(path, 0o666)
	if err != nil {
		return err
	}
	if old, statErr := os.Stat(path); statErr == nil {
		err = draft.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = draft.Write(data)
	}
	if err != nil {
		draft.Discard()
		return about(path, err)
	}
	return draft.Commit()
}

// Check returns the error with which Write would fail to start. It changes nothing.
func Check(path string) error {
	if IsStream(path) {
		return nil // the reader of a pipe would take a test write for all that there is
	}
	draft, err := NewDraft(path, 0o666)
	if err == nil {
		draft.Discard()
	}
	return err
}

// IsStream reports whether path is a device, a pipe, or a name for a descriptor that is already open.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	isDescriptor := strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
	return err == nil && !info.IsDir() && (isDescriptor || !info.Mode().IsRegular())
}

// Destination returns the file that writing to path would make or change, whether or not that exists.
func Destination(path string) string {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
			path = filepath.Join(resolved, name)
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(filepath.Dir(path), link)
		}
		path = link
	}
	return path
}

// about names the user's file in the place of the draft.
func about(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: failure.Op, Path: path, Err: failure.Err}
	}
	return err
}
