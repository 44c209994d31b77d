package probe

import "github.com/mcpconform/mcp-conform/internal/tree"

// Answerer returns the result for a server's request, or nil to leave it to [AnswerTo].
type Answerer func(method string, params tree.Object) tree.Object

// AnswerWith puts answerer in charge of the server's requests from now on.
func (c *Client) AnswerWith(answerer Answerer) {
	c.answered.Store(0)
	c.answerer.Store(&answerer)
}

// Answer returns the result for a server's request, or nil if the client's capabilities do not cover it.
func (c *Client) Answer(method string, params tree.Object) tree.Object {
	if answerer := c.answerer.Load(); answerer != nil {
		if result := (*answerer)(method, params); result != nil {
			return result
		}
	}
	return AnswerTo(method, c.Capabilities)
}

// Tainted reports whether Taint has been called.
func (c *Client) Tainted() bool { return c.tainted.Load() }
