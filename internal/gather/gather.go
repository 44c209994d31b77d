// Package gather collects a message of unknown length, and allocates only the message itself.
// A slice that grows by append would allocate five times as much.
package gather

import (
	"bytes"
	"io"
	"sync"
)

const chunkSize = 32 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// Buffer holds the pieces of one message at a time. The zero value is ready to use.
type Buffer struct {
	parts [][]byte // chunks, all full but the last
	size  int
}

// Len returns how many bytes are held.
func (b *Buffer) Len() int { return b.size }

// Add copies piece to the end.
func (b *Buffer) Add(piece []byte) {
	for len(piece) > 0 {
		n := copy(b.room(), piece)
		b.grow(n)
		piece = piece[n:]
	}
}

// Finish returns what is held followed by last, in a new slice, and empties the buffer.
func (b *Buffer) Finish(last []byte) []byte {
	if b.parts == nil {
		return append([]byte(nil), last...)
	}
	message := bytes.Join(append(b.parts, last), nil)
	for _, part := range b.parts {
		chunks.Put((*[chunkSize]byte)(part[:chunkSize]))
	}
	*b = Buffer{}
	return message
}

// ReadAll is io.ReadAll.
func ReadAll(source io.Reader) ([]byte, error) {
	var b Buffer
	for {
		n, err := source.Read(b.room())
		b.grow(n)
		if err == io.EOF {
			return b.Finish(nil), nil
		} else if err != nil {
			return nil, err
		}
	}
}

// room returns the free end of the last chunk, which is never empty.
func (b *Buffer) room() []byte {
	if b.size == len(b.parts)*chunkSize {
		b.parts = append(b.parts, chunks.Get().(*[chunkSize]byte)[:0])
	}
	last := b.parts[len(b.parts)-1]
	return last[len(last):chunkSize]
}

// grow keeps n bytes that were written to room.
func (b *Buffer) grow(n int) {
	last := &b.parts[len(b.parts)-1]
	*last, b.size = (*last)[:len(*last)+n], b.size+n
}
