package clientsteps

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// request is an HTTP request or a line of stdin, and on HTTP the head of its response.
type request struct {
	transcript.Entry
	message        protocol.Message
	status         int
	responseHeader http.Header
}

// name is the method of the message, "response" for an answer to the server, or else the HTTP method.
func (r request) name() string {
	if r.message.Result != nil || r.message.Error != nil {
		return "response"
	}
	return cmp.Or(r.message.Method, r.Method)
}

func (w *World) transcript() []transcript.Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clip(w.entries)
}

// requests returns all that the client has sent so far.
func (w *World) requests() (all []request) {
	w.wire.Inspect(func() {
		for _, exchange := range w.wire.Exchanges() {
			message, _ := protocol.Decode(exchange.Request.Data) // a GET or a form holds none
			all = append(all, request{exchange.Request, message, exchange.Status, exchange.Header})
		}
	})
	return all
}

func (w *World) requestsNamed(name string) (named []request) {
	for _, r := range w.requests() {
		if r.name() == name {
			named = append(named, r)
		}
	}
	return named
}

// expectOf waits until the first, second or last request of a name passes check.
func (w *World) expectOf(ordinal, name string, check func(request) error) error {
	return w.eventually(func() error {
		named := w.requestsNamed(name)
		at := map[string]int{"first": 0, "second": 1, "last": len(named) - 1}[ordinal]
		if at < 0 || at >= len(named) {
			got := "none"
			if len(named) == 1 {
				got = "only one"
			}
			return scenario.Expected("a "+strings.TrimPrefix(ordinal+" ", "last ")+name, got+w.aftermath())
		}
		return check(named[at])
	})
}
