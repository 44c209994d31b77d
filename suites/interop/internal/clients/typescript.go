package clients

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// TypeScript is the [Driver] of @modelcontextprotocol/client. It runs in the module's folder.
// On stdio in 2026-07-28 the SDK starts the command twice, the first time only for server/discover.
func TypeScript(ctx context.Context, target suites.Target, revision protocol.Revision, plan Plan) (seen Seen, _ error) {
	orders, err := protocol.Marshal(map[string]any{
		"url": target.URL, "command": target.Command, "revision": revision, "modern": revision.Modern(), "plan": plan,
	})
	if err != nil {
		return seen, err
	}
	var stderr bytes.Buffer
	node := exec.CommandContext(ctx, "node", "internal/clients/typescript.mjs", string(orders))
	node.Stderr, node.WaitDelay = &stderr, time.Second
	report, err := node.Output()
	if err != nil {
		return seen, fmt.Errorf("the TypeScript client: %w\n%s", err, &stderr)
	}
	err = protocol.Unmarshal(report, &seen)
	return seen, err
}
