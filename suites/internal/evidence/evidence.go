// Package evidence turns a piece of traffic into what a report shows: without secrets,
// without content, and short.
package evidence

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
)

// Detail is how much of its content a piece of evidence keeps.
type Detail int

// The details.
const (
	// Outlined keeps none.
	Outlined Detail = iota
	// OfFinding keeps what a run has sent, and the start of any text that is no message.
	OfFinding
	// Verbatim keeps all.
	Verbatim
)

const (
	maxBytes  = 2000
	maxFrames = 8
)

// Export returns evidence without secrets, and cut to a readable size. Where detail leaves
// something out, the exchange's Verbatim has it.
func Export(evidence traffic.Evidence, detail Detail, redactor *redact.Redactor) reports.Exchange {
	e, frames := evidence.Shown()
	var out reports.Exchange
	withheld := false
	excerpt := func(whole []byte, text string, isOutline bool) string {
		if withheld = withheld || isOutline; !isOutline {
			text = string(whole[:min(len(whole), traffic.ReadAhead)])
		}
		return redactor.Excerpt(strings.TrimRight(text, "\r\n"), maxBytes)
	}
	if e != nil {
		outline, isOutline := outlineRequest(e, detail)
		out = reports.Exchange{Request: "stdin", Sent: excerpt(e.Request.Data, outline, isOutline), Status: e.Status}
		if address, err := url.Parse(e.Request.URL); e.IsHTTP() && err == nil {
			out.Request = e.Request.Method + " " + redactor.Excerpt(address.RequestURI(), maxBytes)
			out.RequestHeaders = headerLines(e.Request.Header, withheld, redactor, "Mcp-", "Origin", "Authorization", "Last-Event-Id", "Access-Control-")
			out.ResponseHeaders = headerLines(e.Header, false, redactor, "Mcp-", "Content-Type", "Www-Authenticate", "Location", "Access-Control-")
		}
	}
	for _, frame := range frames[max(0, len(frames)-maxFrames):] {
		outline, isOutline := outlineFrame(frame, detail)
		if text := excerpt(frame.Raw, outline, isOutline); text != "" || e == nil {
			out.Received = append(out.Received, text)
		}
	}
	if withheld {
		out.Verbatim = new(Export(evidence, Verbatim, redactor))
	}
	return out
}

func headerLines(header http.Header, withoutArguments bool, redactor *redact.Redactor, prefixes ...string) (lines []string) {
	shown := http.Header{}
	for name, values := range header {
		if withoutArguments && strings.HasPrefix(name, protocol.HeaderParamPrefix) {
			shown.Set(name, traffic.Withheld)
		} else if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			shown[name] = values
		}
	}
	shown = redactor.Header(shown)
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		lines = append(lines, redactor.Excerpt(name+": "+strings.Join(shown[name], ", "), maxBytes))
	}
	return lines
}
