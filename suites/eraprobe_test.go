//go:build unix

package suites_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// refusingAfterDiscovery makes a server refuse an initialize that follows discovery, as go-sdk does.
var refusingAfterDiscovery = []string{"sh", "-c", `
	while read -r line; do
		printf '%s\n' "$line" | sed "$edit"
		case $line in *server/discover*) edit='s/"initialize"/"refused"/' ;; esac
	done | "$0"`}

var _ = DescribeTable("The era probe, when the answer to initialize overtakes the one to discovery,",
	func(speaks []protocol.Revision, wrapper []string, verdict reports.Verdict) {
		const rule = "discover-probe-survived"
		target, stop := Fake(features.Stdio, fakeserver.Options{Revisions: speaks, Script: script(
			`{"reactions": [{"when": {"method": "server/discover"}, "steps": [{"delay": "200ms"}]}]}`)})
		defer stop()
		target.Command = slices.Concat(wrapper, target.Command)
		judged := Judge(target, suites.Options{Revisions: []protocol.Revision{protocol.Rev20251125}, Rules: []string{rule}})
		Expect(resultOf(judged, rule).Verdict).To(Equal(verdict))
	},
	Entry("skips a server of both eras", protocol.Revisions(), nil, reports.Skip),
	Entry("skips one that keeps to the era of its first request", protocol.Revisions(), refusingAfterDiscovery, reports.Skip),
	Entry("faults an older server that refuses the handshake", []protocol.Revision{protocol.Rev20251125}, refusingAfterDiscovery, reports.Advice),
)
