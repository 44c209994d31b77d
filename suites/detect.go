package suites

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// attempt is one try at opening a conversation.
type attempt struct {
	revision protocol.Revision // as asked for, or as negotiated
	client   *probe.Client     // nil if there is no connection
	reply    probe.Reply
}

func (r *run) open(ctx context.Context, revision protocol.Revision) attempt {
	client, err := r.server.Dial(ctx, revision)
	if err != nil {
		return attempt{revision: revision, reply: probe.Reply{Err: err}}
	}
	reply := client.Open(ctx)
	return attempt{revision: client.Revision(), client: client, reply: reply}
}

func (a attempt) close() {
	if a.client != nil {
		a.client.Close()
	}
}

// eachRevision calls sit for each wanted revision that the server speaks, well or badly.
// If there is none, it says why.
func (r *run) eachRevision(ctx context.Context, sit func(*steps.Exam)) *reports.Problem {
	first := r.open(ctx, protocol.LatestLegacy)
	if first.reply.Result() == nil {
		first.close()
		if problem := r.diagnose(first); problem != nil {
			return problem
		}
	}
	if len(r.options.Revisions) > 0 && !slices.Contains(r.options.Revisions, first.revision) {
		first.close()
		return &reports.Problem{Cause: fmt.Sprintf("the server speaks %s, which was not selected", first.revision)}
	}
	sit(steps.NewExam(r.server, first.revision, first.client, first.reply))
	return nil
}
