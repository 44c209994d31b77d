package interop_test

import (
	"os/exec"
	"path/filepath"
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

var (
	all    peers.Set
	binary string // the path of mcp-conform
)

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	all, err = peers.Build(ctx, GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())

	binary = filepath.Join(GinkgoT().TempDir(), "mcp-conform")
	output, err := exec.CommandContext(ctx, "go", "build", "-C", "../..", "-buildvcs=false", "-o", binary, "./cmd/mcp-conform").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
})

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
