package fakeserver_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

// That each fault trips its rule is proven where the rules run, in package suites.
var _ = Describe("Faults", func() {
	It("each have a name of their own, a description, a rule and a scope", func() {
		seen := map[string]bool{}
		for _, fault := range fakeserver.Faults() {
			Expect(fault.Name).To(MatchRegexp(`^[a-z0-9]+(-[a-z0-9]+)+$`))
			Expect(seen).NotTo(HaveKey(fault.Name))
			seen[fault.Name] = true
			Expect([]any{fault.Description, fault.Rule, fault.Transports, fault.Revisions}).To(HaveEach(Not(BeEmpty())), fault.Name)
		}
		Expect(seen).To(HaveKey("no-origin-check"))
	})

	It("combine, and change nothing else", func() {
		client := overHTTP(fakeserver.Options{
			Replies: fakeserver.JSON,
			Faults:  []string{"no-origin-check", "session-400-after-delete", "jsonrpc-missing"},
		}).with("Origin", "http://foreign.invalid").inSession(protocol.LatestLegacy)
		Expect(client.post(`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`).Body).
			To(Equal(`{"id":9007199254740993,"result":{}}`))
		Expect(client.do(http.MethodDelete, "").Status).To(Equal(204))
		Expect(client.post(ping).Status).To(Equal(400))
	})
})
