package conns

import (
	"context"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// InitializeFor returns the reply that a new client gets when it asks for a version.
func (p *Pool) InitializeFor(ctx context.Context, version string) (probe.Reply, error) {
	if opening := p.Opening.Exchange; opening != nil && opening.Calls[0].Params().Text("protocolVersion") == version {
		return p.Opening, nil
	}
	return p.initialized.Get(version, func() (probe.Reply, error) {
		client, err := p.Dial(ctx, protocol.Revision(version))
		if err != nil {
			return probe.Reply{}, err
		}
		defer p.Leave(ctx, client)
		request := client.Initialize()
		request.Negative = true
		reply := client.Do(ctx, request)
		if reply.Err != nil || reply.Response == nil || reply.IsOutage() {
			p.Withdraw(reply)
			return reply, FurtherConnectionFailed(reply)
		}
		return reply, p.BlameForRefusal(ctx, reply)
	})
}
