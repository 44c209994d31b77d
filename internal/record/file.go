// Package record saves live traffic as a transcript: a run's own, that of an HTTP client
// through a proxy, or that of a stdio host through a wrapper.
package record

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/secrets"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// File is a recording that is being written. It is safe for concurrent use. A nil File records nothing.
type File struct {
	// Failed, if set, is told of the write that fails. No later entry is written.
	Failed func(error)

	mu      sync.Mutex
	file    *os.File
	writer  *transcript.Writer
	secrets *secrets.Set
	offset  int // added to each conn
	err     error
}

// Create starts a recording, in place of any file at path.
func Create(path string, known *secrets.Set) (*File, error) {
	return open(path, os.O_TRUNC, known, func(f *File) error { return f.begin(f.file) })
}

// Append adds a process to the recording at path, or starts one. Several may do so at once.
func Append(path string, known *secrets.Set) (*File, error) {
	return open(path, os.O_APPEND, known, (*File).join)
}

func open(path string, mode int, known *secrets.Set, begin func(*File) error) (*File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot record to %s: it is not a regular file", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|mode, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	f := &File{file: file, secrets: known}
	if err = begin(f); err == nil {
		err = file.Chmod(0o600) // the file may be an older one
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot record to %s: %w", path, err), file.Close())
	}
	return f, nil
}

func (f *File) begin(out io.Writer) (err error) {
	f.writer, err = transcript.NewWriter(out, transcript.NewRedactor(nil, nil)) // Add redacts, as it learns
	return err
}

// join writes a heading of its own. Appending is atomic, so where that heading landed is a
// number that no other recorder has, and it needs no lock to number the process.
func (f *File) join() error {
	size, err := f.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size > 0 {
		if err := f.prepareEnd(size); err != nil {
			return err
		}
	}
	counter := &countingWriter{Writer: f.file}
	if err := f.begin(counter); err != nil {
		return err
	}
	end, err := f.file.Seek(0, io.SeekCurrent)
	f.offset = int(end) - counter.written
	return err
}

// prepareEnd refuses another kind of file, and ends a line that a killed recorder left open.
func (f *File) prepareEnd(size int64) error {
	const enough = 256
	first, _ := bufio.NewReader(io.NewSectionReader(f.file, 0, enough)).ReadString('\n')
	if _, err := transcript.Read(strings.NewReader(first)); err != nil {
		return fmt.Errorf("cannot add to the file that is there: %w", err)
	}
	last := make([]byte, 1)
	_, err := f.file.ReadAt(last, size-1)
	if err == nil && last[0] != '\n' {
		_, err = f.file.WriteString("\n")
	}
	return err
}

type countingWriter struct {
	io.Writer
	written int
}

func (w *countingWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.written += n
	return n, err
}

// Add writes an entry without its secrets. It is a sink for a transcript.Recorder.
func (f *File) Add(entry transcript.Entry) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil || f.writer == nil {
		return
	}
	if entry.Kind == transcript.Request && isEncoded(entry.Header) {
		entry.Data = nil // it could not be searched for secrets
	}
	f.secrets.Learn(entry)
	entry.Conn += f.offset
	if err := f.writer.Write(f.secrets.Redactor().Entry(entry)); err != nil {
		f.err = fmt.Errorf("the recording stops early: %w", err)
		if f.Failed != nil {
			f.Failed(f.err)
		}
	}
}

// Close ends the recording. It returns the error of the write that failed, if any.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writer = nil
	return cmp.Or(f.err, f.file.Close())
}
