package faults

import (
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

func callsFor(method, subject string) callFilter {
	return func(c server.Call) bool { return c.Method == method && c.Subject() == subject }
}

// undeclaring takes the capability at path out of what the server declares, and goes on offering it.
func undeclaring(path ...string) mutator {
	opens := func(c server.Call) bool {
		return c.Method == protocol.MethodInitialize || c.Method == protocol.MethodDiscover
	}
	return removing(opens, append([]string{"result", "capabilities"}, path...)...)
}

// editingResult edits the result of each call that succeeds.
func editingResult(when callFilter, edit func(c server.Call, result object)) mutator {
	return rewrite(when, func(c server.Call, message object) {
		if result, ok := message["result"].(object); ok {
			edit(c, result)
		}
	})
}

// editingParams edits each request or notification with that method which a call sends.
func editingParams(method string, edit func(params object)) mutator {
	return rewrite(anyCall, func(_ server.Call, message object) {
		if params, ok := message["params"].(object); ok && message["method"] == method {
			edit(params)
		}
	})
}

// insteadOfError calls instead where the server would answer with the error code.
func insteadOfError(when callFilter, code int, instead server.Handler) mutator {
	return intercept(when, func(c server.Call, next server.Handler) {
		mutated := c
		mutated.Send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Error != nil && m.Error.Code == code {
				instead(c)
			} else {
				c.Send(message)
			}
		}
		next(mutated)
	})
}

// setParam gives the call's params a member, or with nil takes it out.
func setParam(c *server.Call, name string, value any) {
	params := members{}
	if c.Bind(&params) != nil || params == nil {
		return // the core refuses such params
	}
	if delete(params, name); value != nil {
		params[name] = wire.Encode(value)
	}
	c.Params = wire.Encode(params)
}
