package interop_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/suites/interop/internal/clients"
)

func fakeOverHTTP(replies fakeserver.ReplyStyle) reach {
	return func(SpecContext) suites.Target {
		server := fakeserver.Start(fakeserver.Options{Replies: replies})
		DeferCleanup(server.Close)
		return suites.Target{URL: server.URL}
	}
}

func fakeOverStdio(SpecContext) suites.Target {
	return suites.Target{Command: []string{all.Binary, "fake", "--stdio", "--quiet"}}
}

var _ = DescribeTableSubtree("The unscripted fake, with the client of", Label("fake"),
	func(drive clients.Driver, revision protocol.Revision) {
		DescribeTable("lists, calls, reads and gets",
			func(ctx SpecContext, to reach) {
				Expect(drive(ctx, to(ctx), revision, clients.Plan{
					Calls: []clients.Call{
						{Name: "echo", Arguments: map[string]any{"text": "hi"}},
						{Name: "route", Arguments: map[string]any{"region": "Zürich", "shard": 7, "urgent": true}},
						{Name: "count", Progress: 3},
						{Name: "ask_model"}, {Name: "ask_user"}, {Name: "ask_roots"},
					},
					Reads: []string{"fake://docs/settings", "fake://greeting/moon"},
					Gets:  []clients.Get{{Name: "greet", Arguments: map[string]string{"name": "the team"}}},
				})).To(Equal(clients.Seen{
					Revision:  revision,
					Tools:     []string{"echo", "swap", "motto", "send_note", "count", "log", "wait", "route", "ask_model", "ask_user", "ask_roots"},
					Resources: []string{"readme", "settings", "bytes"},
					Templates: []string{"greeting", "farewell", "echo"},
					Prompts:   []string{"summarize", "greet", "introduce"},
					Calls: []string{
						`{"text":"hi"}`, "Routed to Zürich.", "Counted to three.", "The model said: " + clients.ModelsAnswer,
						"Hello, " + clients.UsersName + ".", `The roots are [{"uri":"` + clients.Root + `"}].`,
					},
					Reads:    []string{`{"theme":"dark"}`, "Hello, moon."},
					Gets:     []string{"Greet the team."},
					Progress: []float64{1, 2, 3},
				}))
			},
			Entry("with event streams", SpecTimeout(time.Minute), fakeOverHTTP(fakeserver.SSE)),
			Entry("with JSON replies", SpecTimeout(time.Minute), fakeOverHTTP(fakeserver.JSON)),
			Entry("on stdio", SpecTimeout(time.Minute), fakeOverStdio),
		)
	},
	Entry("go-sdk in 2025-11-25", clients.GoSDK, protocol.LatestLegacy),
	Entry("go-sdk in 2026-07-28", clients.GoSDK, protocol.LatestModern),
	Entry("the TypeScript SDK in 2025-11-25", clients.TypeScript, protocol.LatestLegacy),
	Entry("the TypeScript SDK in 2026-07-28", clients.TypeScript, protocol.LatestModern),
)
