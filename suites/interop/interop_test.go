package interop_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

func TestInterop(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "interop")
}

var all peers.Set

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	all, err = peers.Build(ctx, GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
})

// longestFirst starts a long spec early, so that parallel processes end at about the same time.
const longestFirst = SpecPriority(1)

// started starts a peer on HTTP for one spec, and returns its URL.
func started(ctx SpecContext, peer peers.Peer) string {
	GinkgoHelper()
	server, err := peer.Start(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(server.Close)
	return server.URL
}

// A reach is a way to get at a peer. It is a function because the peers are built after the tables are.
type reach func(SpecContext) suites.Target

func overHTTP(peer *peers.Peer, args ...string) reach {
	return func(ctx SpecContext) suites.Target { return suites.Target{URL: started(ctx, peer.With(args...))} }
}

func overStdio(peer *peers.Peer) reach {
	return func(SpecContext) suites.Target { return suites.Target{Command: peer.Stdio} }
}
