package suites_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// BenchmarkDiff reads, compares and reports. Every tool has changed: each has a narrower argument, and every other a new name.
func BenchmarkDiff(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		write := func(release int) string {
			tools := make([]string, count)
			for i := range tools {
				tools[i] = fmt.Sprintf(`"tool%d_%d": {"description": "Does job %[1]d.", "inputSchema": {"type": "object", "required": ["q%[1]d"],
					"properties": {"q%[1]d": {"type": "string"}, "limit": {"type": "integer", "maximum": %[3]d}}}}`, i, release*(i%2), i+100-release)
			}
			path := filepath.Join(b.TempDir(), "contract.json")
			text := `{"contractVersion": 1, "revisions": ["2025-11-25"], "tools": {` + strings.Join(tools, ",") + `}}`
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				b.Fatal(err)
			}
			return path
		}
		before, after := write(0), write(1)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				report, err := suites.Diff(b.Context(), before, after, suites.Options{})
				if err != nil || report.Write(io.Discard, reports.Terminal, reports.Options{}) != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
