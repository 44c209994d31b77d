package faults

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// mutator changes a new Server by wrapping its layers. Those in this file wrap the core,
// and so work on every transport.
type mutator func(*server.Server)

func both(first, second mutator) mutator {
	return func(s *server.Server) {
		first(s)
		second(s)
	}
}

// streaming and replyingJSON are for a fault that shows in only one style of HTTP reply.
func streaming(s *server.Server)    { s.Options.JSONReplies = false }
func replyingJSON(s *server.Server) { s.Options.JSONReplies = true }

// callFilter picks the calls that a fault affects.
type callFilter func(server.Call) bool

func anyCall(server.Call) bool { return true }

func calls(method string) callFilter { return func(c server.Call) bool { return c.Method == method } }

// leastNeeded is where a fault goes that loses a reply: the method on which fewest rules depend.
const leastNeeded = protocol.MethodListResourceTemplates

// intercept puts instead in the place of the core, which it gets as next.
func intercept(when callFilter, instead func(c server.Call, next server.Handler)) mutator {
	return func(s *server.Server) {
		next := s.Handle
		s.Handle = func(c server.Call) {
			if when(c) {
				instead(c, next)
			} else {
				next(c)
			}
		}
	}
}

func failing(when callFilter, err *protocol.Error) mutator {
	return intercept(when, func(c server.Call, _ server.Handler) { c.Fail(err) })
}

// preceding sends extra, as it is, ahead of a result. On HTTP that takes an event stream.
func preceding(when callFilter, extra string) mutator {
	return both(streaming, recode(when, func(c server.Call, message []byte) []byte {
		if jsonmatch.Lookup(message, "result") != nil {
			c.Send([]byte(extra))
		}
		return message
	}))
}

// recode changes the bytes of each outgoing message.
func recode(when callFilter, change func(c server.Call, message []byte) []byte) mutator {
	return intercept(when, func(c server.Call, next server.Handler) {
		mutated := c
		mutated.Send = func(message []byte) { c.Send(change(c, message)) }
		next(mutated)
	})
}

// object is a JSON object as a tree.
type object = map[string]any

// members is a JSON object whose values stay as they were written.
type members = map[string]jsontext.Value

// rewrite edits each outgoing message as a tree. Its id keeps its digits.
func rewrite(when callFilter, edit func(c server.Call, message object)) mutator {
	return recode(when, func(c server.Call, encoded []byte) []byte {
		var message object
		var members map[string]jsontext.Value
		if protocol.Unmarshal(encoded, &message) != nil || protocol.Unmarshal(encoded, &members) != nil {
			return encoded // another fault has made it something else
		}
		if id, ok := members["id"]; ok {
			message["id"] = id
		}
		edit(c, message)
		return wire.Encode(message)
	})
}

// setting gives a value to the member at path, in every outgoing message that has its parent.
// A path steps into the first item of each array on the way.
func setting(when callFilter, value any, path ...string) mutator {
	return editParent(when, path, func(parent object, name string) { parent[name] = value })
}

// removing takes out the member at path.
func removing(when callFilter, path ...string) mutator {
	return editParent(when, path, func(parent object, name string) { delete(parent, name) })
}

func editParent(when callFilter, path []string, edit func(parent object, name string)) mutator {
	last := len(path) - 1
	return rewrite(when, func(_ server.Call, parent object) {
		for _, name := range path[:last] {
			child := parent[name]
			if items, ok := child.([]any); ok && len(items) > 0 {
				child = items[0]
			}
			if parent, _ = child.(object); parent == nil {
				return
			}
		}
		edit(parent, path[last])
	})
}
