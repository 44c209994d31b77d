package suites_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func bodyHas(r *http.Request, text string) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(text))
}

// cancellationFirst holds each tool call back for a while, so that a cancellation gets there before it.
func cancellationFirst(next http.Handler) http.HandlerFunc {
	cancelled := make(chan struct{})
	release := sync.OnceFunc(func() { close(cancelled) })
	return func(w http.ResponseWriter, r *http.Request) {
		if bodyHas(r, protocol.NotifyCancelled) {
			defer release()
		} else if bodyHas(r, protocol.MethodCallTool) {
			select {
			case <-cancelled:
				time.Sleep(100 * time.Millisecond)
			case <-time.After(200 * time.Millisecond):
			}
		}
		next.ServeHTTP(w, r)
	}
}

// lateReplays delivers the headers of a resumed stream, and its events a moment later.
func lateReplays(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(protocol.HeaderLastEventID) == "" {
			next.ServeHTTP(w, r)
			return
		}
		replay := httptest.NewRecorder()
		next.ServeHTTP(replay, r)
		maps.Copy(w.Header(), replay.Header())
		w.WriteHeader(replay.Code)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(20 * time.Millisecond)
		_, _ = replay.Body.WriteTo(w)
	}
}

// endingSessions answers 404 in a session from the request at which ends holds. It calls ends under a lock.
func endingSessions(ends func(session string, r *http.Request) bool) func(http.Handler) http.HandlerFunc {
	var mu sync.Mutex
	ended := map[string]bool{}
	hasEnded := func(session string, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		ended[session] = ended[session] || ends(session, r)
		return ended[session]
	}
	return func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if session := r.Header.Get("Mcp-Session-Id"); session != "" && hasEnded(session, r) {
				http.NotFound(w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		}
	}
}

func atFirstCancellation() func(string, *http.Request) bool {
	cancellations := 0
	return func(_ string, r *http.Request) bool {
		if !bodyHas(r, protocol.NotifyCancelled) {
			return false
		}
		cancellations++
		return cancellations == 1
	}
}

// afterMessages spares the sessions ahead of the first cancellation, in which the run finds the slowest tool.
func afterMessages(limit int) func(string, *http.Request) bool {
	cancelling, messages := false, map[string]int{}
	return func(session string, r *http.Request) bool {
		cancelling = cancelling || bodyHas(r, protocol.NotifyCancelled)
		messages[session]++
		return cancelling && messages[session] > limit
	}
}

// Each of these forces an order of events that a busy machine brings about now and then.
var _ = Describe("a verdict does not depend on", func() {
	only := func(rules ...string) suites.Options {
		return suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Rules: rules}
	}

	It("whether a cancellation overtakes its call", func() {
		server := fakeserver.Options{Faults: []string{"cancel-fatal"}, Script: script(`{"tools": [{"name": "only", "annotations": {"readOnlyHint": true}}]}`)}
		Expect(BrokenRules(Judge(behind(cancellationFirst, server, "/mcp"), only("cancel-survived")))).To(HaveKey("cancel-survived"))
	})

	It("whether a later request overtakes a replay", func() {
		server := fakeserver.Options{Faults: []string{"resume-replays-other-session"}}
		Expect(BrokenRules(Judge(behind(lateReplays, server, "/mcp"), only("sse-resume-own-stream")))).To(HaveKey("sse-resume-own-stream"))
	})

	DescribeTable("a session that ends beside a cancellation", func(ends func(session string, r *http.Request) bool, want reports.Verdict) {
		server := fakeserver.Options{Script: script(`{"tools": [{"name": "only", "annotations": {"readOnlyHint": true}}]}`)}
		Expect(resultOf(Judge(behind(endingSessions(ends), server, "/mcp"), only("cancel-survived")), "cancel-survived").Verdict).To(Equal(want))
	},
		Entry("once in a while", atFirstCancellation(), reports.Pass),
		Entry("after so many messages of any kind", afterMessages(5), reports.Skip),
	)

	It("which probe meets a 404 for the shared session", func() {
		var refused atomic.Bool
		once := func(r *http.Request) bool { return bodyHas(r, `"id":-7`) && !refused.Swap(true) }
		target := Judge(behind(answering(once, status(http.StatusNotFound)), fakeserver.Options{}, "/mcp"), only("id-preserved"))
		Expect(refused.Load()).To(BeTrue())
		Expect(MessagesOf(target, reports.Pass)).To(HaveKey("id-preserved"))
	})

	It("which probe follows a stray answer to the handshake", func() {
		target := JudgeFake(features.Stdio, fakeserver.Options{Faults: []string{"initialized-answered"}}, only("malformed-error-code", "notification-unanswered"))
		Expect(BrokenRules(target)).To(SatisfyAll(HaveLen(1), HaveKey("notification-unanswered")))
	})
})
