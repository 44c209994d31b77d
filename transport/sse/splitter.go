package sse

import (
	"bytes"

	"github.com/mcpconform/mcp-conform/internal/gather"
)

// Splitter cuts a stream, fed in arbitrary pieces, into blocks that each end with a blank
// line. It changes no byte. The zero value is ready to use.
type Splitter struct {
	pending gather.Buffer
	inLine  bool // the current line has content
	afterCR bool // an LF that comes next completes a CRLF
}

// Feed calls emit with each block that piece completes. emit may keep the block.
func (s *Splitter) Feed(piece []byte, emit func(block []byte)) {
	start := 0
	for i := 0; i < len(piece); {
		c := piece[i]
		if c != '\r' && c != '\n' {
			s.inLine, s.afterCR = true, false
			i += lineLength(piece[i:])
			continue
		}
		i++
		if c == '\n' && s.afterCR {
			s.afterCR = false
			continue
		}
		// A CR ends its line at once: waiting for a possible LF would hold back an event.
		s.afterCR = c == '\r'
		if s.afterCR && i < len(piece) && piece[i] == '\n' {
			s.afterCR = false
			i++
		}
		if !s.inLine {
			emit(s.pending.Finish(piece[start:i]))
			start = i
		}
		s.inLine = false
	}
	s.pending.Add(piece[start:])
}

// Pending returns how many bytes wait for their blank line.
func (s *Splitter) Pending() int { return s.pending.Len() }

// Flush returns, and forgets, the bytes that wait for their blank line.
func (s *Splitter) Flush() []byte { return s.pending.Finish(nil) }

// lineLength returns the index of the first CR or LF, or len(text).
func lineLength(text []byte) int {
	// Searching window by window keeps a stream that uses only one of the two linear.
	const window = 4096
	for at := 0; at < len(text); at += window {
		part := text[at:min(at+window, len(text))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			end = cr
		}
		if end >= 0 {
			return at + end
		}
	}
	return len(text)
}
