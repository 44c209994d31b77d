// Package textfile reads the files that people write, however their editor or shell saved them.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest file that Read takes.
const MaxBytes = 8 << 20

// NewReader decodes in as UTF-8, or as UTF-16 if it starts with that byte-order mark, and drops the mark.
// Bytes that are neither pass through, for the parser to name their line.
func NewReader(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

// Read returns the text of in. Its errors start with name.
func Read(name string, in io.Reader) ([]byte, error) { return read(name, in, MaxBytes) }

func read(name string, in io.Reader, maxBytes int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(in), int64(maxBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s: the file is larger than %d MiB", name, maxBytes>>20)
	}
	return text, nil
}

// ReadFile returns the text of the file at path.
func ReadFile(path string) ([]byte, error) { return ReadLargeFile(path, MaxBytes) }

// ReadLargeFile is ReadFile with another limit, for a file that a program has written.
func ReadLargeFile(path string, maxBytes int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return read(path, file, maxBytes)
}
