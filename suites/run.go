// Package suites runs the conformance rules against an MCP server.
package suites

import (
	"context"
	"errors"

	"github.com/mcpconform/mcp-conform/reports"
)

// Run judges target. The error is for a wrong target or options only: a server that cannot
// be reached, or a cancelled ctx, gives a report with a Problem.
func Run(ctx context.Context, target Target, options Options) (*reports.Report, error) {
	return nil, errors.ErrUnsupported
}
