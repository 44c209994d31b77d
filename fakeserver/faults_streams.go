package fakeserver

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/sse"
)

// streamInEventID is the part of an event id that names its stream.
var streamInEventID = regexp.MustCompile(`(?m)^id: \w+-`)

func streamFaults() []fault {
	overHTTP := func(method string) callFilter {
		return func(c call) bool { return c.transport == viaHTTP && c.Method == method }
	}
	withSession := func(method string) callFilter {
		return func(c call) bool { return overHTTP(method)(c) && !c.revision.Modern() }
	}
	primed, stateless := onOldHTTP.from(protocol.Rev20251125), onHTTP.from(protocol.Rev20260728)
	return []fault{
		{"response-on-get-stream", "response-on-own-stream", onOldHTTP,
			"Accepts a tool call with 202 and answers on the GET stream, if the client has one.",
			intercept(func(c call) bool { return withSession(protocol.MethodCallTool)(c) && c.session.streams.listening() }, func(c call, next handler) {
				c.send = c.session.push
				next(c)
				c.link.(*httpReply).start(http.StatusAccepted, "")
				c.link.(*httpReply).end(nil)
			})},
		{"stream-resumed-in-vain", "request-answered", onOldHTTP.from(protocol.Rev20251125),
			"Closes the stream of " + leastNeeded + " for the client to resume, again and again, and never answers.",
			resumingInVain()},
		{"notifications-broadcast", "message-on-one-stream", onOldHTTP,
			"Copies the notifications of a tool call to the GET stream.",
			recode(withSession(protocol.MethodCallTool), func(c call, message []byte) []byte {
				if m, _ := protocol.Decode(message); m.IsNotification() {
					c.session.push(message)
				}
				return message
			})},
		{"progress-on-next-stream", "notification-on-own-stream", stateless,
			"Queues progress, and sends it in the reply to whichever tool is called next.",
			queueingProgress(overHTTP(protocol.MethodCallTool))},
		{"stream-left-open", "stream-ends-after-response", onHTTP,
			"Keeps the stream for " + leastNeeded + " open after the response.",
			both(replying(SSE), intercept(overHTTP(leastNeeded), func(c call, next handler) {
				next(c)
				<-c.link.(*httpReply).released
			}))},

		{"event-ids-per-stream", "sse-event-id-unique", onOldHTTP,
			"Numbers the events of every stream from 0.",
			both(replying(SSE), atEndpoint(anyRequest, changingBody(func(written []byte) []byte {
				return streamInEventID.ReplaceAll(written, []byte("id: "))
			})))},
		{"resume-replays-all-streams", "sse-resume-own-stream", onOldHTTP,
			"Replays the later events of every stream of the session.",
			both(replying(SSE), withServer(func(s *Server) bend { return atEndpoint(verb(http.MethodGet), s.replayAllStreams) }))},
		{"stream-not-primed", "sse-priming-event", primed,
			"Starts the stream for tools/list with the response.",
			both(replying(SSE), intercept(withSession(protocol.MethodListTools), func(c call, next handler) {
				c.link.raw(nil)
				next(c)
			}))},
		{"stream-closed-without-retry", "sse-retry-before-close", primed,
			"Closes the stream for " + leastNeeded + " ahead of the response, with no retry field.",
			intercept(withSession(leastNeeded), func(c call, next handler) {
				c.link.closeStream(0)
				next(c)
			})},
		{"stream-closed-early", "stream-open-until-response", onHTTP.upTo(protocol.Rev20250618),
			"Closes the stream for " + leastNeeded + " ahead of the response, for the client to resume.",
			intercept(withSession(leastNeeded), func(c call, next handler) {
				c.link.closeStream(time.Millisecond)
				next(c)
			})},
		{"stream-buffering-allowed", "sse-no-buffering-header", stateless,
			"Sends event streams without X-Accel-Buffering.",
			both(replying(SSE), misreading(anyCall, func(c *call) { c.link.setHeader("X-Accel-Buffering", "") }))},

		{"endpoint-without-prefix", "sse-endpoint-event", scope{transports: []string{viaSSE}}.legacy(),
			"Takes messages at " + endpointPath + messagePath + ", but names " + messagePath + " in the endpoint event.",
			atDoor(verb(http.MethodPost), func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				switch r.URL.Path {
				case messagePath:
					http.NotFound(w, r)
				case endpointPath + messagePath:
					next(w, atPath(r, messagePath))
				default:
					next(w, r)
				}
			})},
	}
}

func (set *streamSet) listening() bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.ContainsFunc(set.streams, func(s *stream) bool { return s.standalone })
}

func queueingProgress(when callFilter) bend {
	var mu sync.Mutex
	var queue [][]byte
	return intercept(when, func(c call, next handler) {
		var own [][]byte
		direct := c.send
		c.send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Method == protocol.NotifyProgress {
				own = append(own, message)
				return
			}
			var due [][]byte
			if !c.link.(*httpReply).refuses() {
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

// replayAllStreams acts like an event store that takes no note of an event's stream.
func (s *Server) replayAllStreams(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	client, found := s.sessionNamedBy(r)
	if !found {
		next(w, r)
		return
	}
	resumed, last := client.streams.find(r.Header.Get(protocol.HeaderLastEventID))
	if resumed == nil {
		next(w, r)
		return
	}
	var events [][]byte
	client.streams.mu.Lock()
	for _, each := range client.streams.streams[max(slices.Index(client.streams.streams, resumed), 0):] {
		each.mu.Lock()
		events = append(events, each.history...)
		each.mu.Unlock()
	}
	client.streams.mu.Unlock()
	w.Header().Set("Content-Type", sse.MediaType)
	_, _ = w.Write(bytes.Join(events[min(last+1, len(events)):], nil))
}

func resumingInVain() bend {
	const prefix = "in-vain-"
	var events atomic.Int64
	return atEndpoint(func(r *http.Request) bool {
		return posts(leastNeeded)(r) || strings.HasPrefix(r.Header.Get(protocol.HeaderLastEventID), prefix)
	}, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "id: %s%d\nretry: 1\ndata:\n\n", prefix, events.Add(1))
	})
}
