package suites_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func replacing(old, replacement string) middleware {
	return buffered(func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), old, replacement))
	})
}

func unchanged(next http.Handler) http.HandlerFunc { return next.ServeHTTP }

var _ = DescribeTable("one cause gives one finding",
	func(revision protocol.Revision, wrap middleware, server string, rules []string, broken string) {
		target := Judge(behind(wrap, fakeserver.Options{Script: script(server)}, "/mcp"), suites.Options{Revisions: []protocol.Revision{revision}, Rules: rules})
		Expect(BrokenRules(target)).To(SatisfyAll(HaveLen(1), HaveKey(broken)))
	},
	Entry("the wrong code for every header mismatch", protocol.Rev20260728, replacing("-32020", "-32600"), `{}`,
		[]string{"header-*"}, "header-method-checked"),
	Entry("the old code for an unknown resource", protocol.Rev20260728, middleware(unchanged),
		`{"reactions": [{"when": {"method": "resources/read"}, "steps": [{"fail": {"code": -32002, "message": "no"}}]}]}`,
		[]string{"resource-unknown-*", "error-code-reserved"}, "resource-unknown-invalid-params"),
	Entry("no ping", protocol.Rev20251125, middleware(unchanged),
		`{"reactions": [{"when": {"method": "ping"}, "steps": [{"fail": {"code": -32601, "message": "no"}}]}]}`,
		[]string{"ping-*"}, "ping-answered"),
	Entry("a body on every 202", protocol.Rev20251125, buffered(func(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
		if w.WriteHeader(reply.Code); reply.Code == http.StatusAccepted {
			reply.Body.WriteString("Accepted")
		}
		_, _ = reply.Body.WriteTo(w)
	}), `{}`, []string{"notification-202", "notification-status"}, "notification-202"),
)
