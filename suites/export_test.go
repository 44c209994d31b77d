package suites

import (
	"context"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/program"
)

// JudgeProgram is JudgeClient for a client in this process.
func JudgeProgram(ctx context.Context, run program.Program, transport features.Transport, options Options) (*reports.Report, error) {
	return judgeProgram(ctx, run, transport, Target{Name: "program"}, options)
}
