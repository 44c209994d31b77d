package fakeserver_test

import (
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("Streamable HTTP", func() {
	var sessionless, client webClient
	BeforeEach(func() {
		sessionless = overHTTP(fakeserver.Options{})
		client = sessionless.inSession(protocol.LatestLegacy)
	})

	It("primes each stream, and never repeats an event id", func() {
		reply := client.post(ping)
		Expect(reply.Header.Get("Content-Type")).To(Equal("text/event-stream"))
		events := append(reply.events(), client.post(ping).events()...)
		Expect(events).To(HaveLen(4))
		Expect(events[0].Data).To(And(BeEmpty(), Not(BeNil())))
		Expect(events[1].Data).To(MatchJSON(pong))
		ids := map[string]bool{}
		for _, event := range events {
			ids[event.ID] = true
		}
		Expect(ids).To(And(HaveLen(4), Not(HaveKey(""))))
	})

	It("does not prime a client of an earlier revision", func() {
		Expect(sessionless.inSession("2025-06-18").post(ping).events()).To(HaveExactElements(HaveField("Data", MatchJSON(pong))))
	})

	It("replies with JSON on request", func() {
		reply := overHTTP(fakeserver.Options{Replies: fakeserver.JSON}).inSession(protocol.LatestLegacy).post(ping)
		Expect(reply.Header.Get("Content-Type")).To(Equal("application/json"))
		Expect(reply.Body).To(MatchJSON(pong))
	})

	It("accepts notifications and responses with 202 and no body", func() {
		for _, message := range []string{initialized, pong} {
			Expect(client.post(message)).To(And(HaveField("Status", 202), HaveField("Body", "")))
		}
	})

	It("issues a long, new session id for each handshake that succeeds", func() {
		id := sessionless.post(initialize(protocol.LatestLegacy)).Header.Get(protocol.HeaderSessionID)
		Expect(id).To(MatchRegexp(`^[!-~]{26,}$`))
		Expect(id).NotTo(Equal(client.header.Get(protocol.HeaderSessionID)))
		Expect(sessionless.post(request("initialize", "{}")).Header).NotTo(HaveKey(protocol.HeaderSessionID))
	})

	It("ends a session and its GET stream at DELETE, and leaves other sessions alone", func() {
		other := sessionless.inSession(protocol.LatestLegacy)
		listening, stream := client.open(http.MethodGet, "")
		Expect(listening.Header.Get("Content-Type")).To(Equal("text/event-stream"))
		Expect(client.do(http.MethodDelete, "").Status).To(Equal(204))
		Expect(io.ReadAll(stream)).To(MatchRegexp(`^id: \S+\ndata: \n\n$`))
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			Expect(client.do(method, ping).Status).To(Equal(404), method)
		}
		Expect(other.post(ping).Status).To(Equal(200))
	})

	It("checks Origin, version and session id on every HTTP method", func() {
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			for _, origin := range []string{"http://foreign.invalid", "http://localhost.invalid", "null"} {
				Expect(client.with("Origin", origin).do(method, ping).Status).To(Equal(403), method)
			}
			Expect(client.with(protocol.HeaderProtocolVersion, "1999-01-01").do(method, ping).Status).To(Equal(400), method)
			Expect(sessionless.do(method, ping).Status).To(Equal(400), method)
		}
		Expect(client.with("Origin", "http://localhost:6274").post(ping).Status).To(Equal(200))
	})

	It("refuses other paths, other methods and bad bodies", func() {
		Expect(webClient{client.url + "/more", client.header}.post(ping).Status).To(Equal(404))
		Expect(client.do(http.MethodPut, ping).Status).To(Equal(405))
		Expect(client.post("{")).To(And(HaveField("Status", 400), HaveField("Body", ContainSubstring("-32700"))))
		Expect(client.post("[" + ping + "]").Status).To(Equal(400))
		Expect(client.post(strings.Repeat(" ", transport.DefaultMaxMessageBytes+1)).Status).To(Equal(413))
	})

	It("serves without sessions, in the revision of the header", func() {
		stateless := overHTTP(fakeserver.Options{NoSessions: true})
		Expect(stateless.post(initialize(protocol.LatestLegacy)).Header).NotTo(HaveKey(protocol.HeaderSessionID))
		list := request("tools/list", "{}")
		Expect(stateless.with(protocol.HeaderProtocolVersion, "2025-11-25").post(list).Body).To(ContainSubstring("outputSchema"))
		Expect(stateless.post(list).Body).To(And(ContainSubstring("annotations"), Not(ContainSubstring("outputSchema"))))
		Expect(stateless.do(http.MethodGet, "").Status).To(Equal(405))
		Expect(stateless.do(http.MethodDelete, "").Status).To(Equal(405))
	})
})
