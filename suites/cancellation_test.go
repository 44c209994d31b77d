package suites_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// The default tools are too quick for this rule, so no other test sees it pass.
var _ = DescribeTable("a server that stops a slow tool passes cancel-stops-work",
	func(transport features.Transport, revision protocol.Revision) {
		slow := fakeserver.Tool{
			Tool:  protocol.Tool{Name: "slow", Annotations: &protocol.ToolAnnotations{ReadOnlyHint: new(true)}},
			Steps: []fakeserver.Step{{Delay: fakeserver.Duration(300 * time.Millisecond)}, {Text: "Done."}},
		}
		target := judgeFake(transport, fakeserver.Options{Script: fakeserver.Script{Tools: []fakeserver.Tool{slow}}},
			suites.Options{Revisions: []protocol.Revision{revision}, Rules: []string{"cancel-stops-work"}})
		Expect(messagesOf(target, reports.Pass)).To(HaveKey("cancel-stops-work"), "%+v", target.Results)
	},
	Entry("over HTTP", features.HTTP, protocol.LatestLegacy),
	Entry("over stdio", features.Stdio, protocol.LatestModern),
)
