package mcpclient_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/replay/fixture"
	"github.com/mcpconform/mcp-conform/internal/replay/mock"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

// replaying connects a client to a fixture, pinned to its revision.
func replaying(ctx SpecContext, peer string, revision protocol.Revision) (*mcpclient.Client, *mock.Mock) {
	GinkgoHelper()
	entries, err := fixture.Read(peer, revision)
	Expect(err).NotTo(HaveOccurred())
	recording := mock.New(entries)
	client, err := mcpclient.ConnectURL(ctx, recording.URL(), mcpclient.Options{HTTPClient: recording.Client(), Revision: revision})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)
	return client, recording
}

var _ = Describe("recorded fixtures", func() {
	DescribeTable("the client understands a real server's bytes", func(ctx SpecContext, peer string, revision protocol.Revision) {
		client, recording := replaying(ctx, peer, revision)
		seen, err := fixture.Converse(ctx, client)
		Expect(err).NotTo(HaveOccurred())
		Expect(client.Close()).To(Succeed())
		Expect(recording.Misses()).To(BeEmpty())

		Expect(seen.Tools).To(ContainElements(HaveField("Name", "add"), HaveField("Name", "count")))
		Expect(seen.Resources).To(ConsistOf(HaveField("URI", "note://welcome")))
		Expect(seen.Prompts).To(ConsistOf(HaveField("Name", "greet")))
		Expect([]byte(seen.Sum.StructuredContent)).To(MatchJSON(`{"sum": 5}`))
		Expect(seen.Progress).To(Equal([]float64{1, 2}))
		Expect(protocol.Marshal(seen.Note)).To(ContainSubstring("The note at note://welcome"))
		Expect(protocol.Marshal(seen.Greeting)).To(ContainSubstring("Say hello to world"))
	},
		Entry(nil, "go-sdk", protocol.Rev20251125), Entry(nil, "go-sdk", protocol.Rev20260728),
		Entry(nil, "mcp-go", protocol.Rev20251125), Entry(nil, "mcp-go", protocol.Rev20260728),
		Entry(nil, "typescript", protocol.Rev20251125), Entry(nil, "typescript", protocol.Rev20260728),
	)

	It("gives a reply the id of the live request", func(ctx SpecContext) {
		client, recording := replaying(ctx, "go-sdk", protocol.Rev20251125)
		Expect(client.ReadResource(ctx, protocol.ReadResourceParams{URI: "note://welcome"})).To(HaveField("Contents", HaveLen(1)))
		Expect(recording.Misses()).To(BeEmpty())
	})

	It("fails a request that the recording does not hold, and names the nearest", func(ctx SpecContext) {
		client, recording := replaying(ctx, "go-sdk", protocol.Rev20251125)
		_, err := client.CallTool(ctx, protocol.CallToolParams{Name: "add", Arguments: map[string]int{"a": 2, "b": 4}})
		Expect(err).To(HaveOccurred())
		Expect(recording.Misses()).To(ContainElement(MatchError(ContainSubstring(`the nearest is tools/call {"arguments":{"a":2,"b":3}`))))
	})
})
