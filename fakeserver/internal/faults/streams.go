package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// streamInEventID is the part of an event id that names its stream.
var streamInEventID = regexp.MustCompile(`(?m)^id: \w+-`)

func streamFaults() []Fault {
	overHTTP := func(method string) callFilter {
		return func(c server.Call) bool { return c.Transport == server.ViaHTTP && c.Method == method }
	}
	withSession := func(method string) callFilter {
		return func(c server.Call) bool { return overHTTP(method)(c) && !c.Revision.Modern() }
	}
	primed, stateless := onOldHTTP.from(protocol.Rev20251125), onHTTP.from(protocol.Rev20260728)
	return []Fault{
		{"response-on-get-stream", "response-on-own-stream", onOldHTTP,
			"Accepts a tool call with 202 and answers on the GET stream, if the client has one.",
			intercept(func(c server.Call) bool {
				return withSession(protocol.MethodCallTool)(c) && c.Session.Streams.Listening()
			}, func(c server.Call, next server.Handler) {
				c.Send = c.Session.Push
				next(c)
				c.Link.(*server.HTTPReply).Start(http.StatusAccepted, "")
				c.Link.(*server.HTTPReply).End(nil)
			})},
		{"stream-resumed-in-vain", "request-answered", onOldHTTP.from(protocol.Rev20251125),
			"Closes the stream of " + leastNeeded + " for the client to resume, again and again, and never answers.",
			resumingInVain()},
		{"notifications-broadcast", "message-on-one-stream", onOldHTTP,
			"Copies the notifications of a tool call to the GET stream.",
			recode(withSession(protocol.MethodCallTool), func(c server.Call, message []byte) []byte {
				if m, _ := protocol.Decode(message); m.IsNotification() {
					c.Session.Push(message)
				}
				return message
			})},
		{"progress-on-next-stream", "notification-on-own-stream", stateless,
			"Queues progress, and sends it in the reply to whichever tool is called next.",
			queueingProgress(overHTTP(protocol.MethodCallTool))},
		{"stream-left-open", "stream-ends-after-response", onHTTP,
			"Keeps the stream for " + leastNeeded + " open after the response.",
			both(streaming, intercept(overHTTP(leastNeeded), func(c server.Call, next server.Handler) {
				next(c)
				<-c.Link.(*server.HTTPReply).Released
			}))},

		{"event-ids-per-stream", "sse-event-id-unique", onOldHTTP,
			"Numbers the events of every stream from 0.",
			both(streaming, atEndpoint(anyRequest, changingBody(func(written []byte) []byte {
				return streamInEventID.ReplaceAll(written, []byte("id: "))
			})))},
		{"resume-replays-all-streams", "sse-resume-own-stream", onOldHTTP,
			"Replays the later events of every stream of the session.",
			both(streaming, withServer(replayingAllStreams))},
		{"resume-replays-other-session", "sse-resume-own-stream", onOldHTTP.from(protocol.Rev20251125),
			"Replays a stream to any session that names one of its events.",
			both(streaming, withServer(replayingAnySession))},
		{"stream-not-primed", "sse-priming-event", primed,
			"Starts the stream for tools/list with the response.",
			both(streaming, intercept(withSession(protocol.MethodListTools), func(c server.Call, next server.Handler) {
				c.Link.Raw(nil)
				next(c)
			}))},
		{"stream-closed-without-retry", "sse-retry-before-close", primed,
			"Closes the stream for " + leastNeeded + " ahead of the response, with no retry field.",
			intercept(withSession(leastNeeded), func(c server.Call, next server.Handler) {
				c.Link.CloseStream(0)
				next(c)
			})},
		{"stream-closed-early", "stream-open-until-response", onHTTP.upTo(protocol.Rev20250618),
			"Closes the stream for " + leastNeeded + " ahead of the response, for the client to resume.",
			intercept(withSession(leastNeeded), func(c server.Call, next server.Handler) {
				c.Link.CloseStream(time.Millisecond)
				next(c)
			})},
		{"stream-buffering-allowed", "sse-no-buffering-header", stateless,
			"Sends event streams without X-Accel-Buffering.",
			both(streaming, misreading(anyCall, func(c *server.Call) { c.Link.SetHeader("X-Accel-Buffering", "") }))},

		{"endpoint-without-prefix", "sse-endpoint-event", scope{transports: []string{server.ViaSSE}}.legacy(),
			"Takes messages at " + wire.EndpointPath + wire.MessagePath + ", but names " + wire.MessagePath + " in the endpoint event.",
			atRoot(verb(http.MethodPost), func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				switch r.URL.Path {
				case wire.MessagePath:
					http.NotFound(w, r)
				case wire.EndpointPath + wire.MessagePath:
					next(w, atPath(r, wire.MessagePath))
				default:
					next(w, r)
				}
			})},
	}
}

func queueingProgress(when callFilter) mutator {
	var mu sync.Mutex
	var queue [][]byte
	return intercept(when, func(c server.Call, next server.Handler) {
		var own [][]byte
		direct := c.Send
		c.Send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Method == protocol.NotifyProgress {
				own = append(own, message)
				return
			}
			var due [][]byte
			if !c.Link.(*server.HTTPReply).Refuses() {
				mu.Lock()
				due, queue, own = queue, own, nil
				mu.Unlock()
			}
			for _, each := range append(due, message) {
				direct(each)
			}
		}
		next(c)
	})
}

func resumingInVain() mutator {
	const prefix = "in-vain-"
	var events atomic.Int64
	return atEndpoint(func(r *http.Request) bool {
		return posts(leastNeeded)(r) || strings.HasPrefix(r.Header.Get(protocol.HeaderLastEventID), prefix)
	}, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "id: %s%d\nretry: 1\ndata:\n\n", prefix, events.Add(1))
	})
}

// replayingAllStreams acts like an event store that takes no note of an event's stream.
func replayingAllStreams(s *server.Server) mutator {
	return atEndpoint(verb(http.MethodGet), func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if client, found := s.SessionNamedBy(r); found {
			if events, resumed := client.Streams.EventsAfter(r.Header.Get(protocol.HeaderLastEventID)); resumed {
				w.Header().Set("Content-Type", sse.MediaType)
				_, _ = w.Write(bytes.Join(events, nil))
				return
			}
		}
		next(w, r)
	})
}

// replayingAnySession acts like one event store for all sessions.
func replayingAnySession(s *server.Server) mutator {
	var sessions sync.Map // *server.Session by id
	return atEndpoint(wire.InSession, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if client, found := s.SessionNamedBy(r); found {
			sessions.Store(r.Header.Get(protocol.HeaderSessionID), client)
		}
		for id, client := range sessions.Range {
			if _, owns := client.(*server.Session).Streams.EventsAfter(r.Header.Get(protocol.HeaderLastEventID)); owns {
				r = r.Clone(r.Context())
				r.Header.Set(protocol.HeaderSessionID, id.(string))
			}
		}
		next(w, r)
	})
}
