// Package wirelog tells a person what passes through a server, a line for each message.
// It shows no headers and no query strings, which is where credentials travel.
package wirelog

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

const (
	fromClient = "→"
	fromServer = "←"

	lineWidth = 200
	// readAhead is how much of a message is searched for secrets, so that the cut leaves no half of one.
	readAhead = 16 << 10
	maxBytes  = transport.DefaultMaxMessageBytes
)

// Log writes whole lines, from any number of goroutines.
type Log struct {
	mu        sync.Mutex
	out       io.Writer
	exchanges int
	redactor  redact.Redactor
}

// New returns a Log that writes to out.
func New(out io.Writer) *Log { return &Log{out: out} }

func (l *Log) print(text string) {
	const widestRune = 4 // so that a long message is not escaped in full only to be clipped
	text = l.redactor.Text(text[:min(len(text), readAhead)])
	text = plaintext.Clip(text[:min(len(text), widestRune*lineWidth+widestRune)], lineWidth)
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintln(l.out, text)
}

// describe words a line or a body.
func describe(data []byte) string {
	m, err := protocol.Decode(data)
	switch {
	case err != nil:
		return strings.TrimSpace(string(data))
	case m.IsRequest():
		return fmt.Sprintf("%s id=%s%s", m.Method, m.ID, gist(m.Params))
	case m.IsNotification():
		return m.Method + gist(m.Params)
	case m.Error != nil:
		return fmt.Sprintf("error id=%s %d %s", m.ID, m.Error.Code, m.Error.Message)
	default:
		return fmt.Sprintf("result id=%s%s", m.ID, gist(m.Result))
	}
}

// gist leaves out _meta, which would fill each line of 2026-07-28 with the same words.
func gist(value jsontext.Value) string {
	var rest struct {
		Meta    jsontext.Value `json:"_meta,omitzero"`
		Members jsontext.Value `json:",embed"`
	}
	if protocol.Unmarshal(value, &rest) == nil {
		value = rest.Members
	}
	if len(value) == 0 {
		return ""
	}
	return " " + string(value)
}

// Stdio returns in and out with their lines logged. Call flush at the end, for a line that was left unfinished.
func (l *Log) Stdio(in io.Reader, out io.Writer) (_ io.Reader, _ io.Writer, flush func()) {
	read, written := &lines{log: l, arrow: fromClient}, &lines{log: l, arrow: fromServer}
	return io.TeeReader(in, read), io.MultiWriter(written, out), func() {
		_, _ = read.Write([]byte("\n"))
		_, _ = written.Write([]byte("\n"))
	}
}

// lines logs what is written to it.
type lines struct {
	log     *Log
	arrow   string
	mu      sync.Mutex
	pending []byte
}

func (l *lines) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(data) {
		l.pending = appendUpToLimit(l.pending, piece)
		if !bytes.HasSuffix(piece, []byte("\n")) {
			continue
		}
		if text := describe(l.pending); text != "" {
			l.log.print(l.arrow + " " + text)
		}
		l.pending = nil
	}
	return len(data), nil
}

func appendUpToLimit(kept, more []byte) []byte {
	return append(kept, more[:min(len(more), maxBytes-len(kept))]...)
}
