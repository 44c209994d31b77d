package suites_test

import (
	"bytes"
	"io"
	"net/http"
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

// Each of these forces an order of events that a busy machine brings about now and then.
var _ = Describe("a verdict does not depend on", func() {
	only := func(rules ...string) suites.Options {
		return suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Rules: rules}
	}

	It("whether a cancellation overtakes its call", func() {
		server := fakeserver.Options{Faults: []string{"cancel-fatal"}, Script: script(`{"tools": [{"name": "only", "annotations": {"readOnlyHint": true}}]}`)}
		Expect(BrokenRules(Judge(behind(cancellationFirst, server, "/mcp"), only("cancel-survived")))).To(HaveKey("cancel-survived"))
	})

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
