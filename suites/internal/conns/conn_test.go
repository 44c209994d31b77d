package conns_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

var _ = Describe("UseDisposable", func() {
	disposable := func(conn *conns.Conn) *probe.Client {
		GinkgoHelper()
		Expect(conn.UseDisposable()).To(Succeed())
		return conn.Current()
	}

	It("may be used twice in one scenario, and hands the process on to the next", func(ctx SpecContext) {
		pool := overStdio()
		first, next := pool.Conn(ctx), pool.Conn(ctx)
		process := disposable(first)
		Expect(pool.Shared(ctx)).NotTo(BeIdenticalTo(process))
		Expect(disposable(first)).To(BeIdenticalTo(process))
		first.Close()
		defer next.Close()
		Expect(disposable(next)).To(BeIdenticalTo(process))
	}, SpecTimeout(time.Minute))

	It("replaces a process that has ended", func(ctx SpecContext) {
		conn := overStdio().Conn(ctx)
		defer conn.Close()
		ended := disposable(conn)
		Expect(conn.Ask(call("crash"))).To(HaveField("Err", MatchError(probe.ErrLost)))
		Expect(disposable(conn)).NotTo(BeIdenticalTo(ended))
		Expect(conn.Ask(ping)).To(HaveField("Response", Not(BeNil())))
	}, SpecTimeout(time.Minute))

	It("gives a new session over HTTP, whose requests count as negative probes", func(ctx SpecContext) {
		conn := overHTTP(time.Minute).Conn(ctx)
		defer conn.Close()
		Expect(disposable(conn).SessionID()).NotTo(Equal(disposable(conn).SessionID()))
		Expect(conn.Ask(ping)).To(HaveField("Negative", true))
	})
})

var _ = Describe("UseWorkflow", func() {
	It("keeps one session from scenario to scenario, until it ends", func(ctx SpecContext) {
		pool := overHTTP(time.Minute)
		enter := func() *probe.Client {
			conn := pool.Conn(ctx)
			defer conn.Close()
			Expect(conn.UseWorkflow()).To(Succeed())
			return conn.Current()
		}
		first := enter()
		Expect(enter()).To(BeIdenticalTo(first))
		first.Do(ctx, call("forget"))
		Expect(enter()).NotTo(BeIdenticalTo(first))
	})
})

var _ = Describe("AskEach", func() {
	calls := func(tools ...string) (requests []conns.Request) {
		for _, tool := range tools {
			request := conns.Request{Subject: tool, Request: call(tool)}
			request.MayBeSlow = true
			requests = append(requests, request)
		}
		return requests
	}
	replyTo := func(tool string) OmegaMatcher {
		return And(HaveField("Sent.Subject", tool), HaveField("Response", Not(BeNil())))
	}

	It("keeps the order, and leaves out what is too slow or out of reach", func(ctx SpecContext) {
		conn := overHTTP(2 * time.Second).Conn(ctx)
		Expect(conn.AskEach(calls("motto", "hang", "forbidden", "echo"))).To(HaveExactElements(replyTo("motto"), replyTo("echo")))
	})

	It("returns the obstacle that one of them meets", func(ctx SpecContext) {
		_, err := overHTTP(time.Minute).Conn(ctx).AskEach(calls("motto", "unavailable"))
		Expect(err).To(MatchError(ContainSubstring("HTTP 503")))
	})
})
