// Package sse reads and writes server-sent events by the rules of the WHATWG HTML
// standard. Its reader also shows what a browser hides: comments, retry fields, unknown
// fields, and a last event that was cut off.
package sse

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"time"
)

// MediaType is the Content-Type of an event stream.
const MediaType = "text/event-stream"

// Event is one block of a stream: the lines up to a blank one.
type Event struct {
	// Type is the event field. Empty means "message".
	Type string
	// Data is the data fields, joined by LF. It is nil when the block has none.
	Data []byte
	// ID is this block's id field. HasID tells an empty one from none.
	ID    string
	HasID bool
	// Retry is this block's retry field. HasRetry tells zero from none.
	Retry    time.Duration
	HasRetry bool
	// Comments are the lines that start with a colon, without it.
	Comments []string
	// Ignored are the lines that the standard ignores: unknown fields and invalid values.
	Ignored []string
	// CutOff is set when the stream ended before the blank line. Clients discard such an event.
	CutOff bool
}

// IsMessage reports whether e is a whole "message" event with something in it,
// which is how MCP carries JSON-RPC.
func (e Event) IsMessage() bool {
	return !e.CutOff && (e.Type == "" || e.Type == "message") && len(bytes.TrimSpace(e.Data)) > 0
}

// Parse reads one block from a Splitter. It returns false for a block without fields or
// comments. The event's Data may point into block.
func Parse(block []byte) (event Event, ok bool) {
	for len(block) > 0 {
		end := lineLength(block)
		line := block[:end:end]
		if block = block[end:]; bytes.HasPrefix(block, []byte("\r\n")) {
			block = block[2:]
		} else if len(block) > 0 {
			block = block[1:]
		}
		if event.CutOff = len(line) > 0; event.CutOff {
			event.addLine(line)
			ok = true
		}
	}
	return event, ok
}

func (e *Event) addLine(line []byte) {
	name, value, found := bytes.Cut(line, []byte(":"))
	if !found {
		value = []byte{}
	}
	value = bytes.TrimPrefix(value, []byte(" "))
	switch field := string(name); {
	case field == "":
		e.Comments = append(e.Comments, string(value))
	case field == "event" && string(value) == "message":
		e.Type = "message" // nearly every event, without an allocation
	case field == "event":
		e.Type = string(value)
	case field == "data" && e.Data == nil:
		e.Data = value
	case field == "data":
		e.Data = append(append(e.Data, '\n'), value...)
	case field == "id" && bytes.IndexByte(value, 0) < 0:
		e.ID, e.HasID = string(value), true
	case field == "retry" && e.setRetry(value):
	default:
		e.Ignored = append(e.Ignored, string(line))
	}
}

func (e *Event) setRetry(digits []byte) bool {
	const fitsDuration = 43 // bits of milliseconds
	milliseconds, err := strconv.ParseUint(string(digits), 10, fitsDuration)
	if err == nil {
		e.Retry, e.HasRetry = time.Duration(milliseconds)*time.Millisecond, true
	}
	return err == nil
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Write writes e in one call to w. A line break in a value starts a new field of the same name.
func Write(w io.Writer, e Event) error {
	var out bytes.Buffer
	field := func(name, value string) {
		for line := range strings.SplitSeq(lineBreaks.Replace(value), "\n") {
			out.WriteString(name + ": ")
			out.WriteString(line)
			out.WriteByte('\n')
		}
	}
	for _, comment := range e.Comments {
		field("", comment)
	}
	if e.Type != "" {
		field("event", e.Type)
	}
	if e.HasID || e.ID != "" {
		field("id", e.ID)
	}
	if e.HasRetry || e.Retry > 0 {
		field("retry", strconv.FormatInt(e.Retry.Milliseconds(), 10))
	}
	if e.Data != nil {
		field("data", string(e.Data))
	}
	if !e.CutOff {
		out.WriteByte('\n')
	}
	_, err := w.Write(out.Bytes())
	return err
}
