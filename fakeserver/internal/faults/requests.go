package faults

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// smallBuffer is the default limit of many line readers and body parsers.
const smallBuffer = 64 << 10

func requestFaults() []Fault {
	listsTools := func(when callFilter) callFilter {
		return func(c server.Call) bool { return c.Method == protocol.MethodListTools && when(c) }
	}
	return []Fault{
		{"params-required", "params-optional", inLegacy,
			"Refuses tools/list without params.",
			failing(listsTools(func(c server.Call) bool { return len(c.Params) == 0 }), server.InvalidParams("params is required"))},
		{"meta-refused", "params-meta-accepted", anywhere,
			"Refuses tools/list with a progress token in _meta.",
			failing(listsTools(func(c server.Call) bool { return jsonmatch.Lookup(c.Params, "_meta", "progressToken") != nil }),
				server.InvalidParams("Unrecognized key in _meta"))},
		{"meta-refused-on-read", "params-meta-accepted", anywhere,
			"Refuses resources/read with a progress token in _meta.",
			failing(func(c server.Call) bool {
				return c.Method == protocol.MethodReadResource && jsonmatch.Lookup(c.Params, "_meta", "progressToken") != nil
			}, server.InvalidParams("Unrecognized key in _meta"))},
		{"params-strict", "params-extensible", anywhere,
			"Refuses tools/list with a member of params that it does not know.",
			failing(listsTools(func(c server.Call) bool { return hasMemberBeyond(c.Params, "cursor", "_meta") }),
				server.InvalidParams("Unrecognized key in params"))},

		{"large-request-dropped", "request-large", anywhere,
			"Answers a body of more than 64 KiB with HTTP 500. On stdio a longer line makes it exit.",
			both(atRoot(func(r *http.Request) bool { return r.ContentLength > smallBuffer }, answering(http.StatusInternalServerError, "")),
				readingLines(func(line []byte) ([]byte, error) {
					if len(line) > smallBuffer {
						return nil, io.EOF
					}
					return line, nil
				}))},
		{"large-request-cut", "request-large-error-code", anywhere,
			"Parses only the first 64 KiB of a body or a line.",
			both(atRoot(verb(http.MethodPost), func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				body := wire.PeekBody(r)
				r.Body = io.NopCloser(bytes.NewReader(body[:min(len(body), smallBuffer)]))
				next(w, r)
			}), readingLines(func(line []byte) ([]byte, error) {
				if len(line) > smallBuffer {
					return append(line[:smallBuffer], '\n'), nil
				}
				return line, nil
			}))},

		{"results-cross", "requests-concurrent", inLegacy,
			"Answers a ping with the list of resources, if it is working on that list at the time.",
			crossingResults()},
		{"one-client-only", "clients-concurrent", onWeb.legacy(),
			"Refuses initialize while another client has a session.",
			refusing(otherSessionLives(), server.Failure(protocol.CodeInvalidRequest, "Server already initialized"))},
		{"ids-shared-by-clients", "clients-concurrent", onWeb.legacy(),
			"Refuses a request with an id that another client has used.",
			atSharedID(func(c server.Call, _ *server.Session, _ server.Handler) {
				c.Fail(server.Failure(protocol.CodeInvalidRequest, "Duplicate request id"))
			})},
		{"leaving-ends-other-client", "clients-concurrent", onOldHTTP,
			"When a client leaves, forgets the session of another that has used one of the same request ids.",
			endingTogether},

		{"batch-refused", "batch-accepted", anywhere.from(protocol.Rev20250326).upTo(protocol.Rev20250326),
			"Refuses a batch with HTTP 400, and on stdio ignores it.",
			both(atRoot(func(r *http.Request) bool { return wire.Peek(r).Batch }, answering(http.StatusBadRequest, "")),
				readingLines(func(line []byte) ([]byte, error) {
					if jsontext.Value(line).Kind() == '[' {
						return nil, nil
					}
					return line, nil
				}))},
	}
}

func hasMemberBeyond(value jsontext.Value, known ...string) bool {
	var all members
	_ = protocol.Unmarshal(value, &all) // what is no object has no members
	for name := range all {
		if !slices.Contains(known, name) {
			return true
		}
	}
	return false
}

// crossingResults acts like a server that keeps the request in hand in a variable of the session.
func crossingResults() mutator {
	const work = 100 * time.Millisecond
	var busyUntil sync.Map // time.Time by *session
	return both(
		intercept(calls(protocol.MethodListResources), func(c server.Call, next server.Handler) {
			busyUntil.Store(c.Session, time.Now().Add(work))
			time.Sleep(work)
			next(c)
		}),
		intercept(calls(protocol.MethodPing), func(c server.Call, next server.Handler) {
			arrived := time.Now()
			time.Sleep(work / 4)
			if until, ever := busyUntil.Load(c.Session); ever && arrived.Before(until.(time.Time)) {
				c.Succeed(object{"resources": []any{}})
			} else {
				next(c)
			}
		}))
}

func otherSessionLives() callFilter {
	var mu sync.Mutex
	var only *server.Session
	return func(c server.Call) bool {
		if c.Method != protocol.MethodInitialize {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if only == nil || only.Life.Err() != nil {
			only = c.Session
		}
		return only != c.Session
	}
}

// atSharedID calls instead for a request whose id came first, with another method, from a session that still lives.
func atSharedID(instead func(c server.Call, other *server.Session, next server.Handler)) mutator {
	var firstUse sync.Map // call by id
	return intercept(func(c server.Call) bool { return c.IsRequest() }, func(c server.Call, next server.Handler) {
		stored, _ := firstUse.LoadOrStore(c.ID, c)
		if first := stored.(server.Call); first.Session != c.Session && first.Method != c.Method && first.Session.Life.Err() == nil {
			instead(c, first.Session, next)
		} else {
			next(c)
		}
	})
}

// endingTogether is narrow on purpose: ending every session at a DELETE would break all other rules too.
func endingTogether(s *server.Server) {
	var partners sync.Map // *session by *session
	atSharedID(func(c server.Call, other *server.Session, next server.Handler) {
		partners.Store(c.Session, other)
		partners.Store(other, c.Session)
		next(c)
	})(s)
	atEndpoint(verb(http.MethodDelete), func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		leaving, _ := s.SessionNamedBy(r)
		if partner, ok := partners.Load(leaving); ok {
			partner.(*server.Session).End()
		}
		next(w, r)
	})(s)
}
