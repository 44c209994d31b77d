package clientsteps

import (
	"context"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

const user = "the user"

// inputSteps are elicitation, roots, and the client's answer to any request of the server.
func inputSteps() []definition {
	return []definition{
		gives(hasUser, acts("the user answers each form with {json}", set1(as[protocol.ElicitResult], func(w *World, result protocol.ElicitResult) {
			w.clientOptions.Elicitation.Form = func(_ context.Context, request *mcpclient.ElicitationRequest) (protocol.ElicitResult, error) {
				w.show(user, object{"message": request.Message, "defaults": request.Defaults})
				return result, nil
			}
		}))),
		gives(hasUser, acts("the user agrees to open each URL", set(func(w *World) {
			w.clientOptions.Elicitation.URL = func(_ context.Context, request *mcpclient.ElicitationRequest) (protocol.ElicitAction, error) {
				w.show(user, object{"message": request.Message, "url": request.URL})
				return protocol.ElicitAccept, nil
			}
		}))),
		acts("the host has the root {string}", set1(asText, func(w *World, uri string) {
			w.clientOptions.Roots = func(context.Context) ([]protocol.Root, error) { return []protocol.Root{{URI: uri}}, nil }
		})),
		wasGiven(user),
		needs(hasUser, wasGivenNothing(user)),

		awaits("the client has declared the capabilities {json}", do1(asPattern, (*World).expectDeclared)),
		awaits("the client's capabilities have no {string}", do1(asAbsence, (*World).expectDeclared)),
		awaits("the client has answered the server with {json}", do1(asPattern, (*World).expectAnswer)),
		awaits("the client's answer has no {string}", do1(asAbsence, (*World).expectAnswer)),
		awaits("the client has answered the server with the error {json}", do1(asPattern, func(w *World, expect expectation) error {
			return w.expectOf("last", "response", func(r request) error { return expect("the error", valueAt(r.Data, "$.error")) })
		})),
	}
}

func (w *World) expectDeclared(expect expectation) error {
	method, path := protocol.MethodInitialize, "$.params.capabilities"
	if w.revision.Modern() {
		method, path = protocol.MethodDiscover, jsonmatch.Member("$.params._meta", protocol.MetaClientCapabilities)
	}
	return w.expectOf("last", method, func(r request) error {
		return expect("the capabilities", valueAt(r.Data, path))
	})
}

// expectAnswer reads a response, or in 2026-07-28 the input of the repeated call.
func (w *World) expectAnswer(expect expectation) error {
	name, path := "response", "$.result"
	if w.revision.Modern() {
		name, path = protocol.MethodCallTool, "$.params.inputResponses."+askKey
	}
	return w.expectOf("last", name, func(r request) error { return expect("the answer", valueAt(r.Data, path)) })
}
