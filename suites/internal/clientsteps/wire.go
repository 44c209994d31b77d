package clientsteps

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

func (w *World) wireSteps() phrases {
	return phrases{
		"the client has sent exactly: {text}":      w.expectSequence,
		"the client has not sent {string}":         func(name string) error { return w.expectCount(name, 0) },
		"the client has sent {string} once":        func(name string) error { return w.expectCount(name, 1) },
		"the client has sent {string} {int} times": w.expectCount,
		"the client has sent {string} nowhere":     w.expectNowhere,
		"the {text} {string} has the params {json}": func(ordinal, name, pattern string) error {
			return w.expectOf(ordinal, name, func(r request) error { return expectJSON(name, r.message.Params, pattern) })
		},
		"the {text} {string} has the header {string}": func(ordinal, name, line string) error {
			return w.expectOf(ordinal, name, func(r request) error { return expectHeader(r, line) })
		},
		"the {text} {string} has no header {string}": func(ordinal, name, header string) error {
			return w.expectOf(ordinal, name, func(r request) error { return expectNoHeader(r.Header, header) })
		},
		"the {text} {string} got HTTP {int}": func(ordinal, name string, status int) error {
			return w.expectOf(ordinal, name, func(r request) error {
				return expectList([]string{strconv.Itoa(r.status)}, strconv.Itoa(status))
			})
		},
		"every request has the header {string}": func(line string) error { return expectHeaderOnAll(w.requests(), line) },
		"every request since the last handshake carries the session id that it issued": func() error {
			return w.sinceHandshake(func(handshake request) string {
				return protocol.HeaderSessionID + ": " + handshake.responseHeader.Get(protocol.HeaderSessionID)
			})
		},
		"every request since the last handshake has the header {string}": func(line string) error {
			return w.sinceHandshake(func(request) string { return line })
		},
		"no two requests have the same id":                                 w.expectDistinctIDs,
		"the second server was sent no header {string}":                    w.expectNotAtSecondServer,
		"a GET names the last event id, {int} ms or more after that event": w.expectResumption,
		"the server sees {string} cancelled": func(method string) error {
			if w.awaitAtServer(func(r fakeserver.Received) bool { return r.Message.Method == method && r.Cancelled }) != nil {
				return scenario.Expected("a cancellation of "+method, "none")
			}
			return nil
		},
	}
}

func (w *World) expectSequence(want string) error {
	return w.eventually(func() error {
		var names []string
		for _, r := range w.requests() {
			names = append(names, r.name())
		}
		return expectList(names, want)
	})
}

func (w *World) expectCount(name string, want int) error {
	return w.eventually(func() error {
		if got := len(w.requestsNamed(name)); got != want {
			return scenario.Expected(fmt.Sprintf("%d × %s", want, name), strconv.Itoa(got))
		}
		return nil
	})
}

func (w *World) expectNowhere(text string) error {
	for _, r := range w.requests() {
		if bytes.Contains(r.Data, []byte(text)) || strings.Contains(fmt.Sprint(r.URL, r.Header), text) {
			return scenario.Expected(fmt.Sprintf("no %q on the wire", text), "it in "+r.name())
		}
	}
	return nil
}

func expectHeader(r request, line string) error {
	name, value, _ := strings.Cut(line, ": ")
	if got := r.Header.Values(name); !slices.Equal(got, []string{value}) {
		return scenario.BrokenError{{Subject: r.name(), Expected: line, Got: cmp.Or(strings.Join(got, ", "), "no such header")}}
	}
	return nil
}

func expectNoHeader(header http.Header, name string) error {
	if len(header.Values(name)) > 0 {
		return scenario.Expected("no header "+name, "one")
	}
	return nil
}

func expectHeaderOnAll(requests []request, line string) error {
	if len(requests) == 0 {
		return scenario.Expected("requests with "+line, "no request")
	}
	for _, r := range requests {
		if err := expectHeader(r, line); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) sinceHandshake(headerLine func(handshake request) string) error {
	all := w.requests()
	for i, r := range slices.Backward(all) {
		if r.name() == protocol.MethodInitialize {
			return expectHeaderOnAll(all[i+1:], headerLine(r))
		}
	}
	return scenario.Expected("a handshake", "none")
}

func (w *World) expectDistinctIDs() error {
	used := map[protocol.ID]bool{}
	for _, r := range w.requests() {
		if !r.message.IsRequest() || r.status >= http.StatusBadRequest { // a refused transport is not the one in use
			continue
		}
		if used[r.message.ID] {
			return scenario.Expected("a new id for "+r.name(), r.message.ID.String()+" again")
		}
		used[r.message.ID] = true
	}
	return nil
}

func (w *World) expectNotAtSecondServer(header string) error {
	received := w.secondServer().Received()
	if len(received) == 0 {
		return scenario.Expected("a request at the second server", "none")
	}
	for _, r := range received {
		if err := expectNoHeader(r.Header, header); err != nil {
			return err
		}
	}
	return nil
}

// expectResumption has a lower bound only, which no load on the machine can break.
func (w *World) expectResumption(ms int) error {
	var lastID string
	var lastAt time.Duration
	for _, entry := range w.transcript() {
		if event, _ := sse.Parse(entry.Data); entry.Kind == transcript.Received && event.ID != "" {
			lastID, lastAt = event.ID, entry.At
		}
		if entry.Kind != transcript.Request || entry.Method != http.MethodGet || lastID == "" {
			continue
		}
		if waited := entry.At - lastAt; waited < time.Duration(ms)*time.Millisecond {
			return scenario.Expected(fmt.Sprintf("a wait of %d ms", ms), waited.String())
		}
		return expectHeader(request{Entry: entry}, protocol.HeaderLastEventID+": "+lastID)
	}
	return scenario.Expected("a GET that resumes the stream", "none")
}
