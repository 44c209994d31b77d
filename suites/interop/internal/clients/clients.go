// Package clients drives the clients of the official SDKs through a short conversation with any server.
package clients

import (
	"context"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

// What the clients answer when a server asks. typescript.mjs has the same.
const (
	ModelsAnswer = "an answer from the model"
	UsersName    = "Ada" // in the field "name" of any form
	Root         = "file:///project"
)

// Driver connects in a revision to the target's URL or Command, reads all four lists, follows
// the plan, and hangs up. [GoSDK] and [TypeScript] are Drivers.
type Driver func(ctx context.Context, target suites.Target, revision protocol.Revision, plan Plan) (Seen, error)

// Plan is what to call, read and get, in that order.
type Plan struct {
	Calls []Call   `json:"calls"`
	Reads []string `json:"reads"`
	Gets  []Get    `json:"gets"`
}

// Call is a call of a tool.
type Call struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
	// Progress is how many progress notifications to ask and wait for.
	Progress int `json:"progress"`
}

// Get is a request for a prompt.
type Get struct {
	Name      string            `json:"name"`
	Arguments map[string]string `json:"arguments"`
}

// Seen is what the SDK handed to its caller. Two conversations that went alike are Equal.
type Seen struct {
	Revision protocol.Revision `json:"revision"`
	// The names in each list, over all its pages.
	Tools     []string `json:"tools"`
	Resources []string `json:"resources"`
	Templates []string `json:"templates"`
	Prompts   []string `json:"prompts"`
	// The text of each result, in the order of the plan.
	Calls []string `json:"calls"`
	Reads []string `json:"reads"`
	Gets  []string `json:"gets"`
	// Progress holds the values of the notifications of all calls.
	Progress []float64 `json:"progress"`
}
