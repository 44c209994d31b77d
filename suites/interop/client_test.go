package interop_test

import (
	"context"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/replay/fixture"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

const modelsAnswer = "an answer from the model"

func connect(ctx SpecContext, to reach, pinned protocol.Revision) *mcpclient.Client {
	GinkgoHelper()
	options := mcpclient.Options{Revision: pinned, Sampling: mcpclient.Sampling{
		ApproveRequest:  func(context.Context, *mcpclient.SamplingRequest) error { return nil },
		ApproveResponse: func(context.Context, *mcpclient.SamplingRequest, *protocol.CreateMessageResult) error { return nil },
		CreateMessage: func(context.Context, *mcpclient.SamplingRequest) (result *protocol.CreateMessageResult, err error) {
			return result, protocol.Unmarshal([]byte(`{"role":"assistant","model":"m","content":{"type":"text","text":"`+modelsAnswer+`"}}`), &result)
		},
	}}
	var client *mcpclient.Client
	var err error
	if target := to(ctx); target.URL != "" {
		client, err = mcpclient.ConnectURL(ctx, target.URL, options)
	} else {
		client, err = mcpclient.ConnectCommand(ctx, exec.Command(target.Command[0], target.Command[1:]...), options)
	}
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.Close)
	return client
}

func asJSON(value any, err error) string {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	text, err := protocol.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

var _ = DescribeTable("The client against a small SDK server", Label("client"),
	func(ctx SpecContext, to reach, pinned, speaks protocol.Revision, samples bool) {
		client := connect(ctx, to, pinned)
		Expect(client.Server().Revision).To(Equal(speaks))
		seen, err := fixture.Converse(ctx, client)
		Expect(err).NotTo(HaveOccurred())
		Expect(seen.Tools).To(ContainElement(HaveField("Name", "add")))
		Expect([]byte(seen.Sum.StructuredContent)).To(MatchJSON(`{"sum": 5}`))
		Expect(seen.Progress).To(Equal([]float64{1, 2}))
		Expect(asJSON(seen.Note, nil)).To(ContainSubstring("The note at"))
		Expect(asJSON(seen.Greeting, nil)).To(ContainSubstring("Say hello to world"))
		if samples {
			Expect(asJSON(client.CallTool(ctx, protocol.CallToolParams{Name: "ask"}))).To(ContainSubstring(modelsAnswer))
		}
	},
	Entry("go-sdk, stateful", overHTTP(&all.GoSDK), protocol.Revision(""), protocol.LatestLegacy, true),
	Entry("go-sdk, stateless", overHTTP(&all.GoSDK, "-stateless"), protocol.Revision(""), protocol.LatestModern, true),
	Entry("go-sdk on stdio", overStdio(&all.GoSDK), protocol.Revision(""), protocol.LatestModern, true),
	Entry("mcp-go", overHTTP(&all.MCPGo), protocol.Revision(""), protocol.LatestModern, false),
	Entry("mcp-go, pinned", overHTTP(&all.MCPGo), protocol.LatestLegacy, protocol.LatestLegacy, true),
	Entry("mcp-go on stdio, pinned", overStdio(&all.MCPGo), protocol.LatestLegacy, protocol.LatestLegacy, true),
	Entry("the TypeScript SDK", overHTTP(&all.TypeScript), protocol.Revision(""), protocol.LatestModern, false),
)

var _ = DescribeTable("The client against server-everything", Label("client"),
	func(ctx SpecContext, to reach) {
		client := connect(ctx, to, "")
		Eventually(func() string { return asJSON(client.ListTools(ctx)) }).WithContext(ctx).WithTimeout(10*time.Second).
			Should(ContainSubstring("trigger-sampling-request"), "the server adds this tool after the handshake")
		call := func(ctx context.Context, name string, arguments map[string]any) string {
			return asJSON(client.CallTool(ctx, protocol.CallToolParams{Name: name, Arguments: arguments}))
		}
		Expect(call(ctx, "echo", map[string]any{"message": "hi"})).To(ContainSubstring("Echo: hi"))
		Expect(call(ctx, "trigger-sampling-request", map[string]any{"prompt": "Hello?"})).To(ContainSubstring(modelsAnswer))

		var progress []float64
		watching := mcpclient.WithProgress(ctx, func(p protocol.Progress) { progress = append(progress, p.Progress) })
		call(watching, "trigger-long-running-operation", map[string]any{"duration": 0.02, "steps": 2})
		Expect(progress).To(Equal([]float64{1, 2}))

		resources, err := client.ListResources(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(client.ReadResource(ctx, protocol.ReadResourceParams{URI: resources.Items[0].URI})).To(HaveField("Contents", HaveLen(1)))
		Expect(client.GetPrompt(ctx, protocol.GetPromptParams{Name: "simple-prompt"})).To(HaveField("Messages", HaveLen(1)))
	},
	Entry("on stdio", overStdio(&all.Everything)),
	Entry("on HTTP", overHTTP(&all.Everything)),
	Entry("on HTTP+SSE", overHTTP(&all.EverythingSSE)),
)
