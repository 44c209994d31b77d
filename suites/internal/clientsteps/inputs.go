package clientsteps

import (
	"context"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

const user = "the user"

// inputSteps are elicitation, roots, and the client's answer to any request of the server.
func (w *World) inputSteps() phrases {
	o := &w.clientOptions
	return phrases{
		"the user answers each form with {json}": func(answer string) error {
			var result protocol.ElicitResult
			o.Elicitation.Form = func(_ context.Context, request *mcpclient.ElicitationRequest) (protocol.ElicitResult, error) {
				w.show(user, object{"message": request.Message, "defaults": request.Defaults})
				return result, nil
			}
			return protocol.Unmarshal([]byte(answer), &result)
		},
		"the user agrees to open each URL": func() {
			o.Elicitation.URL = func(_ context.Context, request *mcpclient.ElicitationRequest) (protocol.ElicitAction, error) {
				w.show(user, object{"message": request.Message, "url": request.URL})
				return protocol.ElicitAccept, nil
			}
		},
		"the host has the root {string}": func(uri string) {
			o.Roots = func(context.Context) ([]protocol.Root, error) { return []protocol.Root{{URI: uri}}, nil }
		},
		"the user was given {json}":  w.wasGiven(user),
		"the user was given nothing": w.wasGivenNothing(user),

		"the client has declared the capabilities {json}": w.expectDeclared,
		"the client has answered the server with {json}":  w.expectAnswer,
		"the client has answered the server with the error {json}": func(pattern string) error {
			return w.expectOf("last", "response", func(r request) error { return expectJSON("the error", member(r.Data, "error"), pattern) })
		},
	}
}

func (w *World) expectDeclared(pattern string) error {
	method, path := protocol.MethodInitialize, []string{"capabilities"}
	if w.revision.Modern() {
		method, path = protocol.MethodDiscover, []string{"_meta", protocol.MetaClientCapabilities}
	}
	return w.expectOf("last", method, func(r request) error {
		return expectJSON("the capabilities", member(r.message.Params, path...), pattern)
	})
}

// expectAnswer reads a response, or in 2026-07-28 the input of the repeated call.
func (w *World) expectAnswer(pattern string) error {
	name, path := "response", []string{"result"}
	if w.revision.Modern() {
		name, path = protocol.MethodCallTool, []string{"params", "inputResponses", askKey}
	}
	return w.expectOf("last", name, func(r request) error { return expectJSON("the answer", member(r.Data, path...), pattern) })
}
