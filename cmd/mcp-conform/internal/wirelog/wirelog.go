// Package wirelog tells a person what passes through a server, a line for each message.
// It shows no query strings, and no bodies of an authorization server, which is where credentials travel.
package wirelog

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/record"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const (
	fromClient = "→"
	fromServer = "←"

	lineWidth = 200
	// readAhead is how much of a message is searched for secrets, so that the cut leaves no half of one.
	readAhead = 16 << 10
)

// Log takes the entries of a transcript, one at a time.
type Log struct {
	Out io.Writer
	// Paths are those of MCP, whose bodies are shown.
	Paths []string
	// Headers adds a line for each header of a request.
	Headers bool

	redactor redact.Redactor
	open     map[int]*exchange
}

// exchange is an HTTP exchange that has not ended.
type exchange struct {
	showsBodies, streams bool
	// status is empty once it is shown.
	status string
}

// Add logs what is new in an entry.
func (l *Log) Add(entry transcript.Entry) {
	arrow := map[transcript.Kind]string{transcript.Sent: fromClient, transcript.Received: fromServer}[entry.Kind]
	if entry.Stream != 0 {
		l.addHTTP(entry)
	} else if text := describe(entry.Data); text != "" {
		l.print(arrow + " " + text)
	}
}

func (l *Log) addHTTP(entry transcript.Entry) {
	say := func(words ...string) {
		l.print(fmt.Sprintf("#%d %s", entry.Stream, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")))
	}
	switch e := l.open[entry.Stream]; {
	case entry.Kind == transcript.Request:
		l.begin(entry, say)
	case entry.Kind == transcript.Response && traffic.MediaTypeOf(entry.Header) == sse.MediaType:
		e.streams = true
		say(fromServer, strconv.Itoa(entry.Status), "event stream")
	case entry.Kind == transcript.Response:
		e.status = strconv.Itoa(entry.Status)
	case entry.Kind == transcript.Ended:
		if delete(l.open, entry.Stream); e.status != "" {
			say(fromServer, e.status)
		}
		if entry.Note == record.ConnectionCut {
			say(fromServer, entry.Note)
		}
	case !e.showsBodies:
	case !e.streams:
		say(fromServer, e.status, describe(entry.Data))
		e.status = ""
	default:
		if text := describeEvent(entry.Data); text != "" {
			say(fromServer, text)
		}
	}
}

func (l *Log) begin(request transcript.Entry, say func(...string)) {
	l.redactor.Learn(request)
	var path, body string
	if address, err := url.Parse(request.URL); err == nil {
		path = address.Path
	}
	e := &exchange{showsBodies: slices.Contains(l.Paths, path)}
	if l.open == nil {
		l.open = map[int]*exchange{}
	}
	if l.open[request.Stream] = e; e.showsBodies {
		body = describe(request.Data)
	}
	if say(fromClient, request.Method, path, body); !l.Headers {
		return
	}
	header := l.redactor.Header(request.Header)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		say(fromClient, " ", name+":", strings.Join(header[name], ", "))
	}
}

func describeEvent(block []byte) string {
	switch event, _ := sse.Parse(block); {
	case event.IsMessage():
		return describe(event.Data)
	case event.Type == "endpoint": // its query string admits to the session
		path, _, _ := strings.Cut(string(event.Data), "?")
		return event.Type + " " + path
	case len(event.Data) > 0 || len(event.Ignored) > 0:
		return strings.TrimSpace(string(block))
	}
	return ""
}

func (l *Log) print(text string) {
	const widestRune = 4 // so that a long message is not escaped in full only to be clipped
	text = l.redactor.Text(text[:min(len(text), readAhead)])
	text = plaintext.Clip(text[:min(len(text), widestRune*lineWidth+widestRune)], lineWidth)
	fmt.Fprintln(l.Out, text)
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
