package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// How much evidence the short form shows.
const (
	shortExchanges = 6
	shortTarget    = 28
	shortReplies   = 3
	shortReply     = 64
	shortOutput    = 120
	shortSessionID = 5
)

// shortEvidence gives each exchange a line. It keeps the last ones, which decide a scenario.
func (t *terminal) shortEvidence(result Result) {
	evidence := result.Evidence
	if hidden := len(evidence) - shortExchanges; hidden > 0 {
		t.line(span{faint, "  … " + plaintext.Count(hidden, "earlier exchange")})
		evidence = evidence[hidden:]
	}
	column := 0
	for _, exchange := range evidence {
		column = max(column, width(clip(exchange.Request, shortTarget))+2)
	}
	wording := strings.ToLower(fmt.Sprint(result.Title, result.Steps, result.Findings))
	for _, exchange := range evidence {
		left, limit := "", shortOutput
		if exchange.Request != "" {
			left, limit = shortRequest(exchange, column, wording), shortReply
		}
		replies := shortResponse(exchange, wording)
		if len(replies) == 0 && left != "" {
			t.line(span{plain, left})
		}
		for _, reply := range replies {
			indent := "  "
			if exchange.Request != "" {
				indent = left + gap(left, rightColumn)
			}
			t.line(span{plain, indent + "← " + clip(reply, limit)})
			left = ""
		}
	}
}

// shortRequest shows the headers that the result's wording names, then the body.
// A request without a body is told apart by its session.
func shortRequest(exchange Exchange, column int, wording string) string {
	parts := namedHeaders(exchange.RequestHeaders, wording)
	if exchange.Sent != "" {
		parts = append(parts, strings.TrimRight(exchange.Sent, "\r\n"))
	} else if len(parts) == 0 {
		for _, header := range exchange.RequestHeaders {
			if name, id, _ := strings.Cut(header, ": "); strings.EqualFold(name, "Mcp-Session-Id") {
				parts = append(parts, name+": "+clip(id, shortSessionID))
			}
		}
	}
	target := exchange.Request
	if len(parts) > 0 { // a session in the query would leave no room for them
		target = clip(target, shortTarget)
	}
	line := "  → " + target + gap(target, column) + strings.Join(parts, "  ")
	return clip(strings.TrimRight(line, " "), rightColumn-2)
}

func shortResponse(exchange Exchange, wording string) []string {
	var replies []string
	aboutFraming := strings.Contains(wording, "event") || strings.Contains(wording, "stream")
	for _, received := range exchange.Received {
		// A line has no room for the fields of an event ahead of its message.
		if event, _ := sse.Parse([]byte(received)); event.Data != nil && event.Ignored == nil && !aboutFraming {
			if received = string(event.Data); received == "" {
				continue
			}
		}
		replies = append(replies, strings.TrimRight(received, "\r\n"))
	}
	if hidden := len(replies) - shortReplies; hidden > 0 {
		replies = slices.Replace(replies, 0, hidden, fmt.Sprintf("… %d earlier", hidden))
	}
	if exchange.Status == 0 {
		return replies
	}
	head := append([]string{strconv.Itoa(exchange.Status)}, namedHeaders(exchange.ResponseHeaders, wording)...)
	if len(replies) > 0 {
		head, replies = append(head, replies[0]), replies[1:]
	}
	return append([]string{strings.Join(head, " ")}, replies...)
}

// namedHeaders leaves out Accept unless it is quoted or followed by a colon or "header",
// since it is also an ordinary word.
func namedHeaders(headers []string, wording string) []string {
	return slices.DeleteFunc(slices.Clone(headers), func(header string) bool {
		name, _, _ := strings.Cut(strings.ToLower(header), ":")
		if name == "accept" {
			return !strings.Contains(wording, `"accept`) && !strings.Contains(wording, "accept:") && !strings.Contains(wording, "accept header")
		}
		return !strings.Contains(wording, name)
	})
}

func (t *terminal) wholeEvidence(evidence []Exchange) {
	for _, exchange := range evidence {
		if t.Content && exchange.Verbatim != nil {
			exchange = *exchange.Verbatim
		}
		if exchange.Request != "" {
			t.line(span{plain, "  → " + exchange.Request})
		}
		t.headers(exchange.RequestHeaders)
		t.body(exchange.Sent)
		if exchange.Status != 0 {
			t.line(span{plain, "  ← " + strconv.Itoa(exchange.Status)})
		} else if len(exchange.Received) > 0 {
			t.line(span{plain, "  ←"})
		}
		t.headers(exchange.ResponseHeaders)
		for _, received := range exchange.Received {
			t.body(received)
		}
	}
}

func (t *terminal) headers(headers []string) {
	for _, header := range headers {
		t.line(span{faint, "    " + header})
	}
}

// body puts a bar before each line, so that server text cannot pose as the report's own.
func (t *terminal) body(text string) {
	for line := range strings.Lines(text) {
		t.line(span{faint, "    │ "}, span{plain, strings.TrimSuffix(line, "\n")})
	}
}
