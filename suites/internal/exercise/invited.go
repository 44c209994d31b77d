package exercise

import (
	"context"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// maxInvitedTools is the longest list that is read once more.
const maxInvitedTools = 1000

// Invited returns what the server offers to [Exercise.CapableClient]. An extension may bring other tools, or other
// definitions of the same. For a user's scenario it is what that scenario's connection gets.
func (e *Exercise) Invited(ctx context.Context) (*inventory.Inventory, error) {
	plain, err := e.inventory.Offered(ctx, protocol.MethodListTools)
	if err != nil || e.inventory.Conn() != nil || len(plain.Entries) > maxInvitedTools || !plain.IsWhole() {
		return e.inventory, nil //nolint:nilerr // whoever needs the list meets the error
	}
	return e.invited.Get(func() (*inventory.Inventory, error) {
		client, err := e.CapableClient(ctx)
		if err != nil {
			return nil, err
		}
		conn := e.pool.Conn(ctx)
		conn.Use(client)
		invited := e.inventory.Afresh(conn)
		_, err = invited.Offered(ctx, protocol.MethodListTools)
		if err != nil && client.Lost() {
			err = conns.DisturbedError{Err: err}
		}
		return invited, err
	})
}
