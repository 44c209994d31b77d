package conns_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

func errorOf(_ probe.Reply, err error) error { return err }

var _ = Describe("Obstacle", func() {
	type reply = probe.Reply
	get := probe.Request{Verb: http.MethodGet}
	notification := probe.Request{Method: "notifications/x", Notification: true}

	DescribeTable("of a server that still answers",
		func(ctx SpecContext, request probe.Request, got reply, want OmegaMatcher) {
			conn := overHTTP(time.Minute).Conn(ctx)
			client, err := conn.Client()
			Expect(err).NotTo(HaveOccurred())
			Expect(conn.Obstacle(client, request, got)).To(want)
		},
		Entry("an ordinary refusal", ping, reply{Status: 400}, Succeed()),
		Entry("another id", ping, reply{Err: probe.ErrWrongID}, blockedBy("response-id")),
		Entry("another id than the rule has chosen", probe.Request{Method: "ping", ID: protocol.IntID(7)}, reply{Err: probe.ErrWrongID}, Succeed()),
		Entry("silence", ping, reply{Err: probe.ErrTimeout}, blockedBy("request-answered")),
		Entry("silence about a negative probe", ping, reply{Err: probe.ErrTimeout, Negative: true}, Succeed()),
		Entry("silence about a notification", notification, reply{Err: probe.ErrTimeout}, Succeed()),
		Entry("a rate limit", ping, reply{Err: probe.ErrRateLimited}, MatchError(probe.ErrRateLimited)),
		Entry("202 to a request", ping, reply{Status: 202}, blockedBy("request-answered")),
		Entry("202 to a notification", notification, reply{Status: 202}, Succeed()),
		Entry("404 in a session that lives", ping, reply{Status: 404}, Succeed()),
		Entry("403", ping, reply{Status: 403}, MatchError(ContainSubstring("refused the credentials"))),
		Entry("403 to a negative probe", ping, reply{Status: 403, Negative: true}, Succeed()),
		Entry("401 to a GET", get, reply{Status: 401}, MatchError("the server wants credentials for GET")),
		Entry("500", ping, reply{Status: 500}, Succeed()),
		Entry("503", ping, reply{Status: 503}, MatchError(ContainSubstring("unavailable"))),
	)

	It("calls for a second run when the session has ended", func(ctx SpecContext) {
		conn := overHTTP(time.Minute).Conn(ctx)
		Expect(errorOf(conn.Ask(call("forget")))).To(disturbed(blockedBy("session-id-reusable")))
		Expect(conn.SharedHasEnded(reply{})).To(BeTrue())
	})

	It("calls for a second run when the shared process has ended, which is then replaced", func(ctx SpecContext) {
		pool := overStdio()
		Expect(errorOf(pool.Conn(ctx).Ask(call("crash")))).To(disturbed(blockedBy("request-answered")))
		pool.CloseAll()
		Expect(pool.Conn(ctx).Ask(ping)).To(HaveField("Response", Not(BeNil())))
	})

	It("calls for none when the process was the scenario's own", func(ctx SpecContext) {
		conn := overStdio().Conn(ctx)
		defer conn.Close()
		Expect(conn.UseNew(nil)).To(Succeed())
		Expect(errorOf(conn.Ask(call("crash")))).To(blockedBy("request-answered"))
		Expect(conn.SharedHasEnded(reply{})).To(BeFalse())
	})
})

var _ = DescribeTable("a pool whose first connection failed names the rule to blame",
	func(ctx SpecContext, revision protocol.Revision, cause error, rule string) {
		pool := conns.NewPool(conns.Setting{Server: new(probe.Server), Revision: revision, Opening: probe.Reply{Err: cause}}, nil)
		Expect(pool.Conn(ctx).Ask(ping)).Error().To(blockedBy(rule))
	},
	EntryDescription("%[3]s"),
	Entry(nil, protocol.LatestLegacy, probe.ErrTimeout, "initialize-answered"),
	Entry(nil, protocol.Rev20260728, probe.ErrTimeout, "discover-answered"),
	Entry(nil, protocol.LatestLegacy, probe.ErrWrongID, "response-id"),
)
