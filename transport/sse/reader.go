package sse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// ErrTooLarge is returned for an event beyond the reader's bound.
var ErrTooLarge = errors.New("server-sent event too large")

var readBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Reader reads the events of one stream.
type Reader struct {
	source   io.Reader
	maxBytes int
	splitter Splitter
	blocks   [][]byte
	started  bool
	err      error
}

// NewReader returns a Reader that refuses an event of more than maxBytes, framing included.
func NewReader(source io.Reader, maxBytes int) *Reader {
	return &Reader{source: source, maxBytes: maxBytes}
}

// Next returns the next event. After the last one, which may be CutOff, it returns the
// source's error: io.EOF for a stream that ended in order.
func (r *Reader) Next() (Event, error) {
	for {
		for len(r.blocks) > 0 {
			block := r.blocks[0]
			r.blocks = r.blocks[1:]
			if !r.started {
				block, r.started = bytes.TrimPrefix(block, []byte("\ufeff")), true
			}
			if len(block) > r.maxBytes {
				r.refuse()
			} else if event, ok := Parse(block); ok {
				return event, nil
			}
		}
		if r.splitter.Pending() > r.maxBytes {
			r.refuse()
		}
		if r.err != nil {
			return Event{}, r.err
		}
		r.fill()
	}
}

func (r *Reader) refuse() {
	r.splitter.Flush()
	r.blocks, r.err = nil, fmt.Errorf("%w: over %d bytes", ErrTooLarge, r.maxBytes)
}

func (r *Reader) fill() {
	buffer := readBuffers.Get().(*[32 << 10]byte)
	defer readBuffers.Put(buffer)
	n, err := r.source.Read(buffer[:])
	r.splitter.Feed(buffer[:n], func(block []byte) { r.blocks = append(r.blocks, block) })
	if r.err = err; err != nil && r.splitter.Pending() > 0 {
		r.blocks = append(r.blocks, r.splitter.Flush())
	}
}
