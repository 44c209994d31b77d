package interop_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/interop/internal/peers"
)

func TestInterop(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "interop")
}

var everything, goSDK peers.Peer

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	everything, err = peers.Everything()
	Expect(err).NotTo(HaveOccurred())
	goSDK, err = peers.GoSDK(ctx, GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
})
