package probe_test

import (
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

func pingWith(credentials probe.Credentials) probe.Request {
	return probe.Request{Method: protocol.MethodPing, Credentials: credentials}
}

var _ = Describe("An unauthenticated request", func() {
	const madeUp = "mcp-conform-made-up-token"
	withToken := probe.Config{Header: http.Header{"Authorization": {"Bearer real"}, "Cookie": {"login=real"}, "X-Gateway": {"g"}}}

	DescribeTable("has neither the user's token nor their cookie, and keeps a gateway's header", func(credentials probe.Credentials, authorization, query string) {
		web, arrivals := scripted(respond(401, ""))
		client, run := clientOf(web, withToken)
		Expect(client.Do(run, pingWith(credentials))).To(And(HaveField("Status", 401), HaveField("Negative", true)))
		got := <-arrivals
		Expect([]string{got.Header.Get("Authorization"), got.URL.RawQuery, got.Header.Get("Cookie"), got.Header.Get("X-Gateway")}).
			To(Equal([]string{authorization, query, "", "g"}))

		client.Do(run, ping)
		Expect((<-arrivals).Header.Get("Authorization")).To(Equal("Bearer real"))
	},
		Entry("with no token", probe.NoToken, "", ""),
		Entry("with a bad token", probe.BadToken, "Bearer "+madeUp, ""),
		Entry("with a bad token in the query", probe.BadTokenInQuery, "", "access_token="+madeUp),
	)

	It("has none of the user's headers if there is no bearer token among them", func() {
		web, arrivals := scripted(respond(401, ""))
		client, run := clientOf(web, probe.Config{Header: http.Header{"X-Api-Key": {"real"}}})
		client.Do(run, pingWith(probe.NoToken))
		Expect((<-arrivals).Header).NotTo(HaveKey("X-Api-Key"))
	})

	It("has the cookies that anyone gets, and not those that the credentials earned", func() {
		web, arrivals := scripted(respond(200, pong, "Set-Cookie", "earned=1"), respond(401, "", "Set-Cookie", "balancer=2"))
		client, run := clientOf(web, withToken)
		client.Do(run, ping)
		client.Do(run, pingWith(probe.NoToken))
		client.Do(run, pingWith(probe.NoToken))
		<-arrivals
		Expect((<-arrivals).Header).NotTo(HaveKey("Cookie"))
		Expect((<-arrivals).Header.Get("Cookie")).To(Equal("balancer=2"))
	})

	It("follows a redirect only to where the user's requests have been", func() {
		moved := respond(307, "", "Location", "/moved")
		web, _ := scripted(moved, moved, respond(200, pong), moved, respond(401, ""))
		client, run := clientOf(web, withToken)
		Expect(client.Do(run, pingWith(probe.NoToken)).Status).To(Equal(307))
		Expect(client.Do(run, ping).Status).To(Equal(200))
		Expect(client.Do(run, pingWith(probe.NoToken)).Status).To(Equal(401))
	})

	It("for a public document has no header of the user's, and stays within its origin", func() {
		other, atOther := scripted(respond(200, "{}"))
		web, arrivals := scripted(respond(302, "", "Location", "/moved"), respond(302, "", "Location", other.URL))
		server, run := start(withToken)
		address, err := url.Parse(web.URL)
		Expect(err).NotTo(HaveOccurred())
		Expect(server.Fetch(run, address, protocol.LatestLegacy).Status).To(Equal(302))
		Expect((<-arrivals).Header).NotTo(Or(HaveKey("Authorization"), HaveKey("Cookie"), HaveKey("X-Gateway")))
		Expect(arrivals).To(Receive(HaveField("URL.Path", "/moved")))
		Expect(atOther).To(BeEmpty())
	})
})
