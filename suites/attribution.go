package suites

import (
	"context"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/sdks"
)

// recognize looks for the server's SDK, once in a run and whatever rules are selected.
func (r *run) recognize(ctx context.Context, pool *conns.Pool) {
	if r.build != nil || ctx.Err() != nil {
		return
	}
	if client, err := pool.Shared(ctx); err == nil {
		r.build = new(r.buildOf(ctx, client, pool.Opening))
	}
}

// buildOf keeps its requests from the passive rules, and waits little: every SDK answers them at once.
func (r *run) buildOf(ctx context.Context, client *probe.Client, opening probe.Reply) sdks.Build {
	return sdks.Recognize(sdks.Server{Opening: opening, MayCall: r.options.CallTools != CallNone, Ask: func(request probe.Request) probe.Reply {
		request.Negative = true
		reply := client.Send(ctx, request).WaitAtMost(ctx, min(r.options.Timeout, 2*time.Second))
		if reply.Exchange != nil {
			r.server.Note(reply.Exchange, traffic.Withdrawn)
		}
		return reply
	}})
}

// attribute marks what comes with the SDK, and words each fix for it.
func (r *run) attribute(report *reports.Target) {
	if r.build == nil {
		return
	}
	report.SDK = r.build.SDK
	for i := range report.Results {
		result := &report.Results[i]
		if at := slices.IndexFunc(r.selection, func(c choice) bool { return c.ID == result.Rule }); at >= 0 && result.Verdict.Broken() && r.build.Answers(*result) {
			result.Fix = r.selection[at].FixIn(report.SDK)
		}
		if r.build.Causes(report.Transport, *result) {
			result.Cause = reports.CauseSDK
		}
	}
}
