package fakeserver

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// bend changes a new Server by wrapping its layers. Those in this file wrap the core,
// and so work on every transport.
type bend func(*Server)

func both(first, second bend) bend {
	return func(s *Server) {
		first(s)
		second(s)
	}
}

func replying(style ReplyStyle) bend { return func(s *Server) { s.options.Replies = style } }

// callFilter picks the calls that a fault affects.
type callFilter func(call) bool

func anyCall(call) bool { return true }

func calls(method string) callFilter { return func(c call) bool { return c.Method == method } }

// leastNeeded is where a fault goes that loses a reply: the method on which fewest rules depend.
const leastNeeded = protocol.MethodListResourceTemplates

// intercept puts instead in the place of the core, which it gets as next.
func intercept(when callFilter, instead func(c call, next handler)) bend {
	return func(s *Server) {
		next := s.handle
		s.handle = func(c call) {
			if when(c) {
				instead(c, next)
			} else {
				next(c)
			}
		}
	}
}

func failing(when callFilter, err *protocol.Error) bend {
	return intercept(when, func(c call, _ handler) { c.fail(err) })
}

// preceding sends extra, as it is, ahead of a result. On HTTP that takes an event stream.
func preceding(when callFilter, extra string) bend {
	return both(replying(SSE), recode(when, func(c call, message []byte) []byte {
		if member(message, "result") != nil {
			c.send([]byte(extra))
		}
		return message
	}))
}

// recode changes the bytes of each outgoing message.
func recode(when callFilter, change func(c call, message []byte) []byte) bend {
	return intercept(when, func(c call, next handler) {
		bent := c
		bent.send = func(message []byte) { c.send(change(c, message)) }
		next(bent)
	})
}

// object is a JSON object as a tree.
type object = map[string]any

// rewrite edits each outgoing message as a tree. Its id keeps its digits.
func rewrite(when callFilter, edit func(c call, message object)) bend {
	return recode(when, func(c call, encoded []byte) []byte {
		var message object
		var members map[string]jsontext.Value
		if protocol.Unmarshal(encoded, &message) != nil || protocol.Unmarshal(encoded, &members) != nil {
			return encoded // another fault has made it something else
		}
		if id, ok := members["id"]; ok {
			message["id"] = id
		}
		edit(c, message)
		return encode(message)
	})
}

// setting gives a value to the member at path, in every outgoing message that has its parent.
// A path steps into the first item of each array on the way.
func setting(when callFilter, value any, path ...string) bend {
	return editParent(when, path, func(parent object, name string) { parent[name] = value })
}

// removing takes out the member at path.
func removing(when callFilter, path ...string) bend {
	return editParent(when, path, func(parent object, name string) { delete(parent, name) })
}

func editParent(when callFilter, path []string, edit func(parent object, name string)) bend {
	last := len(path) - 1
	return rewrite(when, func(_ call, parent object) {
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
