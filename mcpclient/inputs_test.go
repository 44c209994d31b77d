package mcpclient_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("Sampling", func() {
	const method = "sampling/createMessage"
	var (
		sampling mcpclient.Sampling
		prompted []*mcpclient.SamplingRequest
		secret   = &protocol.Error{Code: 7, Message: "secret"}
	)
	BeforeEach(func() {
		prompted = nil
		sampling = mcpclient.Sampling{
			ApproveRequest: func(context.Context, *mcpclient.SamplingRequest) error { return nil },
			CreateMessage: func(_ context.Context, request *mcpclient.SamplingRequest) (*protocol.CreateMessageResult, error) {
				prompted = append(prompted, request)
				return &protocol.CreateMessageResult{Content: protocol.SamplingContent{protocol.TextContent("secret")}}, nil
			},
			ApproveResponse: func(context.Context, *mcpclient.SamplingRequest, *protocol.CreateMessageResult) error { return nil },
			Context: func(_ context.Context, server string) ([]protocol.Content, error) {
				return []protocol.Content{protocol.TextContent(server)}, nil
			},
		}
	})

	DescribeTable("leaks nothing in either era", func(ctx SpecContext, refuse func(), runs int) {
		refuse()
		w := newWire().on("tools/call", wanting(method, "{}"))
		Expect(w.connect(ctx, mcpclient.Options{Sampling: sampling}).CallTool(ctx, work)).Error().To(MatchError(mcpclient.ErrSamplingRefused))
		Expect(w.got("tools/call")).To(HaveLen(1))
		Expect(prompted).To(HaveLen(runs))

		_, server, done := piped(ctx, mcpclient.Options{Sampling: sampling, Revision: protocol.Rev20251125})
		server.say(ctx, `"id":%s,"result":%s`, server.next(ctx, "initialize").ID, shaken)
		server.next(ctx, "notifications/initialized")
		Eventually(done).Should(Receive(Succeed()))
		server.say(ctx, `"id":1,"method":%q,"params":{}`, method)
		Expect(server.next(ctx, "").Error).To(Equal(&protocol.Error{Code: -1, Message: "sampling was refused"}))
	},
		Entry("without a request approver", func() { sampling.ApproveRequest = nil }, 0),
		Entry("without a response approver", func() { sampling.ApproveResponse = nil }, 0),
		Entry("when the request is refused", func() {
			sampling.ApproveRequest = func(context.Context, *mcpclient.SamplingRequest) error { return secret }
		}, 0),
		Entry("when the response is refused", func() {
			sampling.ApproveResponse = func(context.Context, *mcpclient.SamplingRequest, *protocol.CreateMessageResult) error { return secret }
		}, 1),
	)

	DescribeTable("keeps from the model", func(ctx SpecContext, params string, want error) {
		client := newWire().on("tools/call", wanting(method, params)).connect(ctx, mcpclient.Options{Sampling: sampling})
		Expect(client.CallTool(ctx, work)).Error().To(MatchError(want))
		Expect(prompted).To(BeEmpty())
	},
		Entry("a priority above 1", `{"modelPreferences":{"speedPriority":1.1}}`, protocol.ErrMalformed),
		Entry("a tool's use without its result", `{"messages":[{"content":{"type":"tool_use","id":"a"}}]}`, protocol.ErrMalformed),
		Entry("tools that were not declared", `{"tools":[{"name":"a"}]}`, mcpclient.ErrCapabilityMissing),
	)

	DescribeTable("includes context", func(ctx SpecContext, asked, approved protocol.IncludeContext, want []string) {
		sampling.ApproveRequest = func(_ context.Context, request *mcpclient.SamplingRequest) error {
			request.IncludeContext = approved
			return nil
		}
		w := newWire().on("tools/call", wanting(method, `{"includeContext":"`+string(asked)+`"}`), result("{}"))
		var host mcpclient.Host
		DeferCleanup(host.Close)
		for _, name := range []string{"a", "b"} {
			Expect(host.Add(name, w.connect(ctx, mcpclient.Options{Sampling: sampling}))).To(Succeed())
		}
		Expect(host.Client("b").CallTool(ctx, work)).NotTo(BeNil())
		var from []string
		for _, included := range prompted[0].Context {
			from = append(from, included.Content[0].Text)
		}
		Expect(from).To(Equal(want))
	},
		Entry("of no server", protocol.IncludeNone, protocol.IncludeNone, nil),
		Entry("of the asking server", protocol.IncludeThisServer, protocol.IncludeThisServer, []string{"b"}),
		Entry("of all servers", protocol.IncludeAllServers, protocol.IncludeAllServers, []string{"a", "b"}),
		Entry("as the approver has narrowed it", protocol.IncludeAllServers, protocol.IncludeThisServer, []string{"b"}),
	)
})

var _ = Describe("Rounds of input", func() {
	It("echo the state, and are bounded", func(ctx SpecContext) {
		w := newWire().on("tools/call", result(`{"resultType":"input_required","requestState":""}`))
		Expect(w.connect(ctx, mcpclient.Options{MaxRounds: 2}).CallTool(ctx, work)).Error().To(MatchError(mcpclient.ErrTooManyRounds))
		Expect(w.got("tools/call")).To(HaveLen(3))
		Expect(string(w.got("tools/call")[1].Params)).To(ContainSubstring(`"requestState":""`))
	})

	DescribeTable("send a form", func(ctx SpecContext, action protocol.ElicitAction, want string) {
		w := newWire().on("tools/call",
			wanting("elicitation/create", `{"requestedSchema":{"properties":{"a":{"default":1},"b":{"default":2}}}}`), result("{}"))
		form := func(context.Context, *mcpclient.ElicitationRequest) (protocol.ElicitResult, error) {
			return protocol.ElicitResult{Action: action, Content: map[string]any{"b": 0}}, nil
		}
		Expect(w.connect(ctx, mcpclient.Options{Elicitation: mcpclient.Elicitation{Form: form}}).CallTool(ctx, work)).NotTo(BeNil())
		Expect(string(w.got("tools/call")[1].Params)).To(ContainSubstring(want))
	},
		Entry("with its defaults", protocol.ElicitAccept, `{"action":"accept","content":{"a":1,"b":0}}`),
		Entry("empty, if it was declined", protocol.ElicitDecline, `{"action":"decline"}`),
	)

	It("offer the user no URL but a web page's", func(ctx SpecContext) {
		open := func(context.Context, *mcpclient.ElicitationRequest) (protocol.ElicitAction, error) {
			return "", errors.New("the handler ran")
		}
		client := newWire().on("tools/call", wanting("elicitation/create", `{"mode":"url","url":"file:///notes"}`)).
			connect(ctx, mcpclient.Options{Elicitation: mcpclient.Elicitation{URL: open}})
		Expect(client.CallTool(ctx, work)).Error().To(MatchError(protocol.ErrMalformed))
	})
})
