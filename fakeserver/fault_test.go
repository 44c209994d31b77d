package fakeserver_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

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

	It("that claim 2026-07-28 change a conversation in it", func(ctx context.Context) {
		conversation := []string{`{"jsonrpc":"2.0","method":"notifications/unknown"}`}
		for _, id := range []string{`0`, `"1"`, `1099511627776`} {
			conversation = append(conversation, strings.Replace(modern("server/discover", "", "{}"), `"id":1`, `"id":`+id, 1))
		}
		correct := overPipes(fakeserver.Options{})
		for _, method := range []string{"tools/list", "resources/list", "resources/templates/list", "prompts/list"} {
			for params := ""; params != `"cursor":,`; {
				page := modern(method, params, "{}")
				conversation = append(conversation, page)
				params = `"cursor":` + at(decode(correct.ask(page)).Result, "nextCursor") + ","
			}
		}
		heard := func(transport string, faults ...string) (lines []string) {
			options := fakeserver.Options{Faults: faults}
			if transport == "stdio" {
				var out strings.Builder
				Expect(newServer(options).ServeStdio(ctx, strings.NewReader(strings.Join(conversation, "\n")), &out)).To(Succeed())
				return slices.Sorted(strings.Lines(out.String()))
			}
			client := overHTTP(options)
			for _, body := range conversation {
				reply := client.postModern(body)
				lines = append(lines, fmt.Sprint(reply.Status, reply.Header["Content-Type"], reply.Body))
			}
			return append(lines, fmt.Sprint(client.with("Origin", "http://foreign.invalid").postModern(conversation[1]).Status))
		}
		for _, transport := range []string{"http", "stdio"} {
			unbent := heard(transport)
			Expect(heard(transport)).To(Equal(unbent))
			for _, fault := range fakeserver.Faults() {
				if slices.Contains(fault.Transports, transport) && slices.Contains(fault.Revisions, protocol.LatestModern) {
					Expect(slices.Equal(heard(transport, fault.Name), unbent)).To(BeFalse(), "%s on %s", fault.Name, transport)
				}
			}
		}
	})

	It("combine, and bend nothing else", func() {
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
