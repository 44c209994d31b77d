package traffic

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// ByteOrderMark is the UTF-8 byte-order mark.
const ByteOrderMark = "\ufeff"

// readMessages finds the messages in text, even with other text before, between or after them.
func readMessages(text []byte) *Frame {
	frame := new(Frame)
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(ByteOrderMark)))
	if len(text) == 0 || frame.addValue(text) {
		return frame
	}
	// A few tries bound the work on text that is full of braces.
	for rest, tries := text, 0; tries < 16; tries++ {
		start := bytes.Index(rest, []byte(`{"`))
		if start < 0 {
			frame.Junk = bytes.TrimSpace(append(frame.Junk, rest...))
			break
		}
		value, err := firstValue(rest[start:])
		end := start + max(len(value), 1)
		if err == nil && frame.addValue(rest[start:end]) {
			frame.Junk = append(frame.Junk, rest[:start]...)
		} else {
			frame.Junk = append(frame.Junk, rest[:end]...)
		}
		rest = rest[end:]
	}
	if frame.Messages == nil {
		frame.Junk = text
	}
	return frame
}

func firstValue(text []byte) (jsontext.Value, error) {
	return jsontext.NewDecoder(bytes.NewBuffer(text), loosejson.Syntax).ReadValue()
}

// addValue adds text if it is a message or an array of them.
func (f *Frame) addValue(text []byte) bool {
	value, err := tree.Parse(text)
	items, isBatch := value.([]any)
	if !isBatch {
		items = []any{value}
	}
	if err != nil || len(items) == 0 || !looksLikeMessage(tree.AsObject(items[0])) {
		return false
	}
	f.Batch = isBatch
	for _, item := range items {
		body := tree.AsObject(item)
		message := &Message{Raw: text, Body: body, ID: IDOf(body["id"]), Method: body.Text("method")}
		if number, ok := body["id"].(float64); ok && math.Abs(number) >= 1<<53 && !isBatch {
			exact, _ := protocol.Decode(text) // float64 has lost digits
			message.ID = exact.ID
		}
		f.Messages = append(f.Messages, message)
	}
	return true
}

// looksLikeMessage tells a flawed message from other JSON, such as a structured log line.
func looksLikeMessage(body tree.Object) bool {
	return body.Has("jsonrpc") || strings.HasPrefix(body.Text("method"), "notifications/") ||
		body.Has("id") && (body.Has("result") || body.Has("error") || body.Has("method"))
}

// IDOf returns a decoded string or number as an id, and the zero id for anything else.
func IDOf(value any) (id protocol.ID) {
	switch value := value.(type) {
	case string:
		return protocol.StringID(value)
	case float64:
		_ = id.UnmarshalJSON(strconv.AppendFloat(nil, value, 'f', -1, 64)) // a number is always an id
	}
	return id
}

// readBody reads a piece of an HTTP response: one block of an event stream, or a whole body.
func readBody(exchange *Exchange, data []byte) []*Frame {
	if exchange.MediaType() == sse.MediaType {
		return []*Frame{readEvent(data)}
	}
	if !startsLikeEvents(data) {
		frame := readMessages(data)
		frame.Raw = data
		return []*Frame{frame}
	}
	var frames []*Frame
	var splitter sse.Splitter
	splitter.Feed(data, func(block []byte) { frames = append(frames, readEvent(block)) })
	if rest := splitter.Flush(); len(rest) > 0 {
		frames = append(frames, readEvent(rest))
	}
	return frames
}

func startsLikeEvents(data []byte) bool {
	name, _, found := bytes.Cut(data[:min(len(data), 8)], []byte(":"))
	return found && slices.Contains([]string{"data", "event", "id", "retry", ""}, string(name))
}

func readEvent(block []byte) *Frame {
	event, ok := sse.Parse(bytes.TrimPrefix(block, []byte(ByteOrderMark)))
	if !ok {
		return &Frame{Raw: block}
	}
	frame := readMessages(event.Data)
	if event.Type != "" && event.Type != "message" {
		frame.Junk, frame.Misplaced = nil, frame.Messages != nil
	}
	if frame.Messages == nil && len(event.Ignored) > 0 {
		// Lines without "data:" in front may complete the data, or be all of the message.
		if salvaged := readMessages([]byte(string(event.Data) + strings.Join(event.Ignored, "\n"))); salvaged.Messages != nil {
			frame, salvaged.Misplaced = salvaged, true
		}
	}
	frame.Raw, frame.Event = block, &event
	return frame
}

// stdout reads a process's output line by line.
type stdout struct {
	partial []byte // the lines so far of what may be an indented message
	last    *Frame
}

const maxIndentedBytes = 4 << 20

func (s *stdout) read(line []byte) (frames []*Frame) {
	text := bytes.TrimSpace(line)
	if len(text) == 0 && s.last != nil && s.last.Unterminated {
		s.last.Raw, s.last.Unterminated = slices.Concat(s.last.Raw, line), false // the newline came in a write of its own
		return nil
	}
	frame := readMessages(line)
	frame.Raw = line
	if s.partial != nil {
		if frame.Messages == nil && len(s.partial) < maxIndentedBytes {
			return s.continueWith(line)
		}
		frames = s.flush()
	}
	if frame.Messages == nil && bytes.HasPrefix(text, []byte("{")) && isIncomplete(line) {
		s.partial = bytes.Clone(line)
		return frames
	}
	return append(frames, s.finish(frame))
}

func (s *stdout) continueWith(line []byte) []*Frame {
	s.partial = append(s.partial, line...)
	indented := line[0] == ' ' || line[0] == '\t'
	if indented && line[len(line)-1] == '\n' && !bytes.Contains(line, []byte("}}")) || isIncomplete(s.partial) {
		return nil
	}
	return s.flush()
}

func (s *stdout) flush() []*Frame {
	if s.partial == nil {
		return nil
	}
	frame := readMessages(s.partial)
	frame.Raw, s.partial = s.partial, nil
	return []*Frame{s.finish(frame)}
}

func (s *stdout) finish(frame *Frame) *Frame {
	frame.Unterminated = !bytes.HasSuffix(frame.Raw, []byte("\n"))
	s.last = frame
	return frame
}

func isIncomplete(text []byte) bool {
	_, err := firstValue(text)
	return errors.Is(err, io.ErrUnexpectedEOF)
}
