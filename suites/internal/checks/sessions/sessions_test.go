package sessions_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/checktest"
)

func TestSessions(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sessions")
}

var _ = DescribeTable("The session id of a later response", func(want reports.Verdict, sent, head string) {
	checktest.HasVerdict("session-id-constant", want, checktest.Wire{Revision: protocol.Rev20251125, Lines: `
		1` + sent + ` POST {"jsonrpc":"2.0","id":1,"method":"ping"}
		1= ` + head + `
		1< {"jsonrpc":"2.0","id":1,"result":{}}
		1. server`})
},
	Entry("may be left out", reports.Pass, ">", "200 application/json"),
	Entry("may be repeated", reports.Pass, ">", "200 application/json | Mcp-Session-Id: session"),
	Entry("may not change", reports.Advice, ">", "200 application/json | Mcp-Session-Id: other"),
	Entry("may not turn empty", reports.Advice, ">", "200 application/json | Mcp-Session-Id:"),
	Entry("is not judged in a refusal", reports.Skip, ">", "404 application/json | Mcp-Session-Id: other"),
	Entry("is not judged behind a negative probe", reports.Skip, ">!", "200 application/json | Mcp-Session-Id: other"),
)

var _ = It("does not take silence about a foreign Origin for a refusal", func() {
	fake, err := fakeserver.New(fakeserver.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(fake.Close)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.Header.Get("Origin") != "" {
			<-r.Context().Done()
			return
		}
		fake.ServeHTTP(w, r)
	}))
	DeferCleanup(server.Close)
	report, err := suites.Run(context.Background(), suites.Target{URL: server.URL + "/mcp"}, suites.Options{
		Rules: []string{"origin-foreign-refused"}, Revisions: []protocol.Revision{protocol.Rev20251125}, Timeout: time.Second,
	})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Targets[0].Results).To(HaveExactElements(HaveField("Verdict", reports.Error)))
})
