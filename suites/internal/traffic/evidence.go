package traffic

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Evidence is a piece of traffic that a report can show.
type Evidence interface {
	// Export returns it without secrets, and cut to a readable size.
	Export(*transcript.Redactor) reports.Exchange
}

const (
	maxEvidenceBytes  = 2000
	maxEvidenceFrames = 8
)

// Export implements Evidence.
func (e *Exchange) Export(redactor *transcript.Redactor) reports.Exchange {
	frames := e.Frames
	for _, call := range e.Calls {
		if call.Response != nil && call.Response.Frame.Exchange != e {
			frames = append(slices.Clip(frames), call.Response.Frame)
		}
	}
	return e.exportWith(slices.Compact(slices.Clone(frames)), redactor)
}

// Export implements Evidence. It shows the frame after the request that led to it.
func (f *Frame) Export(redactor *transcript.Redactor) reports.Exchange {
	cause := f.Exchange
	if len(f.Messages) > 0 && f.Messages[0].Answers != nil && cause == nil {
		cause = f.Messages[0].Answers.Exchange
	}
	if cause == nil {
		return reports.Exchange{Received: []string{excerpt(f.Raw, redactor)}}
	}
	return cause.exportWith([]*Frame{f}, redactor)
}

// Export implements Evidence.
func (m *Message) Export(redactor *transcript.Redactor) reports.Exchange {
	return m.Frame.Export(redactor)
}

// Export implements Evidence.
func (c *Call) Export(redactor *transcript.Redactor) reports.Exchange {
	return c.Exchange.Export(redactor)
}

func (e *Exchange) exportWith(frames []*Frame, redactor *transcript.Redactor) reports.Exchange {
	out := reports.Exchange{Request: "stdin", Sent: excerpt(e.Request.Data, redactor), Status: e.Status}
	if address, err := url.Parse(e.Request.URL); e.IsHTTP() && err == nil {
		out.Request = e.Request.Method + " " + redactor.Text(address.RequestURI())
		out.RequestHeaders = headerLines(e.Request.Header, redactor, "Mcp-", "Origin", "Authorization", "Last-Event-Id", "Access-Control-")
		out.ResponseHeaders = headerLines(e.Header, redactor, "Mcp-", "Content-Type", "Www-Authenticate", "Location", "Access-Control-")
	}
	for _, frame := range frames[max(0, len(frames)-maxEvidenceFrames):] {
		if text := excerpt(frame.Raw, redactor); text != "" {
			out.Received = append(out.Received, text)
		}
	}
	return out
}

func headerLines(header http.Header, redactor *transcript.Redactor, prefixes ...string) (lines []string) {
	header = redactor.Entry(transcript.Entry{Header: header}).Header
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			lines = append(lines, Excerpt(name+": "+strings.Join(header[name], ", "), maxEvidenceBytes, redactor))
		}
	}
	return lines
}

func excerpt(data []byte, redactor *transcript.Redactor) string {
	return Excerpt(strings.TrimRight(string(data[:min(len(data), maxEvidenceBytes+longestSecret)]), "\r\n"), maxEvidenceBytes, redactor)
}

// longestSecret is how far past a cut Excerpt looks, so that the cut cannot leave half a secret.
const longestSecret = 16 << 10

// Excerpt returns the start of text as valid UTF-8, without secrets.
func Excerpt(text string, maxBytes int, redactor *transcript.Redactor) string {
	text = strings.ToValidUTF8(redactor.Text(text[:min(len(text), maxBytes+longestSecret)]), "\uFFFD")
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
