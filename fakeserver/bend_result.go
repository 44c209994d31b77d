package fakeserver

import "github.com/mcpconform/mcp-conform/protocol"

func callsFor(method, subject string) callFilter {
	return func(c call) bool { return c.Method == method && c.subject() == subject }
}

// undeclaring takes the capability at path out of what the server declares, and goes on offering it.
func undeclaring(path ...string) bend {
	opens := func(c call) bool { return c.Method == protocol.MethodInitialize || c.Method == protocol.MethodDiscover }
	return removing(opens, append([]string{"result", "capabilities"}, path...)...)
}

// editingResult edits the result of each call that succeeds.
func editingResult(when callFilter, edit func(c call, result object)) bend {
	return rewrite(when, func(c call, message object) {
		if result, ok := message["result"].(object); ok {
			edit(c, result)
		}
	})
}

// editingParams edits each request or notification with that method which a call sends.
func editingParams(method string, edit func(params object)) bend {
	return rewrite(anyCall, func(_ call, message object) {
		if params, ok := message["params"].(object); ok && message["method"] == method {
			edit(params)
		}
	})
}

// insteadOfError calls instead where the server would answer with the error code.
func insteadOfError(when callFilter, code int, instead handler) bend {
	return intercept(when, func(c call, next handler) {
		bent := c
		bent.send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Error != nil && m.Error.Code == code {
				instead(c)
			} else {
				c.send(message)
			}
		}
		next(bent)
	})
}

// setParam gives the call's params a member, or with nil takes it out.
func (c *call) setParam(name string, value any) {
	params := members{}
	if c.bind(&params) != nil || params == nil {
		return // the core refuses such params
	}
	if delete(params, name); value != nil {
		params[name] = encode(value)
	}
	c.Params = encode(params)
}
