package suites_test

import (
	"testing"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// BenchmarkRun is for profiling: it includes the fake server's work.
func BenchmarkRun(b *testing.B) {
	for _, revision := range []protocol.Revision{protocol.LatestLegacy, protocol.LatestModern} {
		b.Run(string(revision), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				target, stop := Fake(features.HTTP, fakeserver.Options{})
				if _, err := suites.Run(b.Context(), target, suites.Options{Revisions: []protocol.Revision{revision}}); err != nil {
					b.Fatal(err)
				}
				stop()
			}
		})
	}
}
