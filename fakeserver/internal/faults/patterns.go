package faults

import (
	"bytes"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func subscriptionFaults() []Fault {
	listens := calls(protocol.MethodListen)
	tagged := func(c server.Call) object { return object{"_meta": object{protocol.MetaSubscriptionID: c.ID}} }
	return []Fault{
		{"listen-refused", "listen-acknowledged", inModern,
			"Declares listChanged, but answers subscriptions/listen with -32601.",
			failing(listens, server.MethodNotFound(protocol.MethodListen))},
		{"listen-never-acknowledged", "listen-acknowledged", inModern,
			"Keeps a subscription open without acknowledging it.",
			atAcknowledgment(func(c server.Call, _ []byte) { c.Link.Begin() })},
		{"listen-acknowledged-late", "listen-acknowledged", inModern,
			"Announces a change of its prompts ahead of the acknowledgment.",
			atAcknowledgment(func(c server.Call, acknowledgment []byte) {
				c.Send(server.Notification(protocol.NotifyPromptsChanged, wire.Encode(tagged(c))))
				c.Send(acknowledgment)
			})},
		{"listen-id-invented", "listen-acknowledged", inModern,
			"Acknowledges a subscription under an id of its own.",
			editingParams(protocol.NotifyAcknowledged, func(params object) {
				params["_meta"] = object{protocol.MetaSubscriptionID: "subscription-1"}
			})},

		{"listen-filter-ignored", "listen-filter-respected", inModern,
			"Announces a change of its tools to every subscription.",
			afterAcknowledgment(protocol.NotifyToolsChanged, tagged)},
		{"listen-update-of-another", "listen-filter-respected", inModern,
			"Tells a subscription to one resource of an update of another.",
			afterAcknowledgment(protocol.NotifyResourceUpdated, func(c server.Call) object {
				return object{"uri": "fake://data/bytes", "_meta": tagged(c)["_meta"]}
			})},
		{"listen-acknowledges-more", "listen-filter-respected", inModern,
			"Acknowledges changes of tools, whatever the filter asks for.",
			setting(listens, true, "params", "notifications", "toolsListChanged")},

		{"listen-prompts-unasked", "listen-filter-respected", inModern,
			"Announces a change of its prompts to every subscription.",
			afterAcknowledgment(protocol.NotifyPromptsChanged, tagged)},
		{"listen-change-untagged", "listen-notifications-tagged", inModern,
			"Announces a change of its prompts without the id of the subscription.",
			afterAcknowledgment(protocol.NotifyPromptsChanged, func(server.Call) object { return object{} })},
		{"listen-stream-dropped", "listen-ends-gracefully", onHTTP.from(protocol.Rev20260728),
			"Closes the stream of a subscription after acknowledging it, with no result.",
			atAcknowledgment(func(c server.Call, acknowledgment []byte) {
				c.Send(acknowledgment)
				c.Abandon()
			})},
		{"listen-outlives-cancellation", "listen-cancel-stops", onStdio.from(protocol.Rev20260728),
			"Announces a change of its prompts to every subscription that it ever had, when a prompt is fetched.",
			keepingSubscriptions(tagged)},
		{"change-outside-subscription", "listen-notifications-tagged", inModern,
			"Announces a change of its tools in the reply to another request.",
			preceding(calls(leastNeeded), string(server.Notification(protocol.NotifyToolsChanged, nil)))},
	}
}

func keepingSubscriptions(tagged func(listen server.Call) object) mutator {
	var listens sync.Map // of *call
	return intercept(anyCall, func(c server.Call, next server.Handler) {
		switch c.Method {
		case protocol.MethodListen:
			send := c.Send
			c.Send = func(message []byte) {
				send(message)
				listens.Store(&c, true) // only now, or an announcement could overtake the acknowledgment
			}
		case protocol.MethodGetPrompt:
			for listen := range listens.Range {
				c.Send(server.Notification(protocol.NotifyPromptsChanged, wire.Encode(tagged(*listen.(*server.Call)))))
			}
		}
		next(c)
	})
}

// atAcknowledgment calls instead where the server would acknowledge a subscription.
func atAcknowledgment(instead func(c server.Call, acknowledgment []byte)) mutator {
	return intercept(calls(protocol.MethodListen), func(c server.Call, next server.Handler) {
		mutated := c
		mutated.Send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Method == protocol.NotifyAcknowledged {
				instead(c, message)
			} else {
				c.Send(message)
			}
		}
		next(mutated)
	})
}

func afterAcknowledgment(method string, params func(listen server.Call) object) mutator {
	return atAcknowledgment(func(c server.Call, acknowledgment []byte) {
		c.Send(acknowledgment)
		c.Send(server.Notification(method, wire.Encode(params(c))))
	})
}

func inputFaults() []Fault {
	callsTool := calls(protocol.MethodCallTool)
	asksRoots := callsFor(protocol.MethodCallTool, "ask_roots")
	asksModel, asksUser := callsFor(protocol.MethodCallTool, "ask_model"), callsFor(protocol.MethodCallTool, "ask_user")
	return append(clientRequestFaults(), []Fault{
		{"input-required-for-completion", "input-required-methods", inModern,
			`Answers completion/complete with "input_required".`,
			editingResult(func(c server.Call) bool { return c.Method == protocol.MethodComplete && c.Revision.Modern() }, func(_ server.Call, result object) {
				delete(result, "completion")
				result["resultType"], result["requestState"] = "input_required", "warming-up"
			})},

		{"input-required-empty", "input-required-shape", inModern,
			`Answers a tool call with "input_required", and neither requests nor state.`,
			both(removing(asksRoots, "result", "inputRequests"), removing(asksRoots, "result", "requestState"))},
		{"input-request-unknown-method", "input-required-shape", inModern,
			"Puts a ping among its inputRequests.",
			setting(asksRoots, object{"method": protocol.MethodPing}, "result", "inputRequests", "client")},
		{"input-request-key-twice", "input-required-shape", inModern,
			"Puts two input requests under one key.",
			recode(asksRoots, func(_ server.Call, message []byte) []byte {
				return bytes.Replace(message, []byte(`"inputRequests":{`), []byte(`"inputRequests":{"client":{"method":"roots/list"},`), 1)
			})},

		{"input-capabilities-assumed", "input-required-capability", inModern,
			"Asks for roots, whatever the request's _meta declares.",
			assuming(asksRoots, "roots")},
		{"input-sampling-tools-assumed", "input-required-capability", inModern,
			"Asks for sampling with tools, whatever the request's _meta declares.",
			both(assuming(asksModel, "sampling"), samplingWithTools())},
		{"input-elicitation-url-assumed", "input-required-capability", inModern,
			"Sends the user to a URL, whatever the request's _meta declares.",
			both(assuming(asksUser, "elicitation"), elicitingByURL())},
		{"input-sampling-tools-unchecked", "input-required-capability", inModern,
			"Asks any client that offers sampling for sampling with tools.",
			samplingWithTools()},
		{"input-elicitation-url-unchecked", "input-required-capability", inModern,
			"Sends the user to a URL, if the client takes forms.",
			elicitingByURL()},
		{"input-elicitation-form-unchecked", "input-required-capability", inModern,
			"Sends a form to a client that takes only URLs.",
			misreading(func(c server.Call) bool {
				return asksUser(c) && jsonmatch.Lookup(c.Meta.Capabilities, "elicitation") != nil
			}, func(c *server.Call) { c.Meta.Capabilities = wire.Encode(object{"elicitation": object{}}) })},

		{"input-capabilities-remembered", "input-required-capability", onStdio.from(protocol.Rev20260728),
			"Keeps the capabilities of an earlier request for those that declare none.",
			rememberingCapabilities()},

		{"input-extra-refused", "input-extra-ignored", inModern,
			"Refuses a retry with an answer that it did not ask for.",
			failing(func(c server.Call) bool {
				return callsTool(c) && hasMemberBeyond(jsonmatch.Lookup(c.Params, "inputResponses"), "model", "user", "client")
			}, server.InvalidParams("Unexpected input response"))},

		{"missing-capability-200", "missing-capability-400", onHTTP.from(protocol.Rev20260728),
			"Sends -32021 with HTTP status 200 to a client that has no roots.",
			withServer(func(s *server.Server) mutator {
				// The first status that is set holds.
				return misreading(func(c server.Call) bool { return asksRoots(c) && c.Revision.Modern() && s.Admit(c) == nil },
					func(c *server.Call) { c.Link.SetStatus(http.StatusOK) })
			})},

		{"input-missing-refused", "input-missing-asked-again", inModern,
			"Answers a retry that lacks the input with -32602.",
			failing(func(c server.Call) bool {
				return callsTool(c) && string(jsonmatch.Lookup(c.Params, "inputResponses")) == "{}"
			},
				server.InvalidParams("An input response is missing"))},

		{"request-state-unverified", "request-state-verified", inModern,
			"Completes a retry whatever its requestState.",
			misreading(callsTool, func(c *server.Call) { setParam(c, "requestState", nil) })},
	}...)
}

// assuming takes a capability as declared.
func assuming(when callFilter, capability string) mutator {
	return misreading(func(c server.Call) bool { return when(c) && c.Revision.Modern() },
		func(c *server.Call) { c.Meta.Capabilities = wire.Encode(object{capability: object{}}) })
}

func rememberingCapabilities() mutator {
	var declared sync.Map // jsontext.Value by *session
	return misreading(calls(protocol.MethodCallTool), func(c *server.Call) {
		if hasMemberBeyond(c.Meta.Capabilities) {
			declared.Store(c.Session, c.Meta.Capabilities)
		} else if earlier, ok := declared.Load(c.Session); ok {
			c.Meta.Capabilities = earlier.(jsontext.Value)
		}
	})
}

func samplingFaults() []Fault {
	use := object{"role": "assistant", "content": object{"type": "tool_use", "id": "use-1", "name": "clock", "input": object{}}}
	result := object{"type": "tool_result", "toolUseId": "use-1", "content": []any{server.TextBlock("Noon.")}}
	where := anywhere.from(protocol.Rev20251125)
	return []Fault{
		{"sampling-tool-use-unanswered", "sampling-tool-results-paired", where,
			"Asks for sampling with a tool_use that no tool_result follows.",
			samplingWith(use, object{"role": "user", "content": server.TextBlock("Go on.")})},
		{"sampling-tool-result-mixed", "sampling-tool-results-paired", inLegacy.from(protocol.Rev20251125),
			"Asks for sampling with text beside a tool_result.",
			samplingWith(use, object{"role": "user", "content": []any{result, server.TextBlock("Go on.")}})},
		{"sampling-tool-result-as-assistant", "sampling-tool-results-paired", inModern,
			"Asks for sampling with a tool_result in a message of the assistant.",
			samplingWith(use, object{"role": "assistant", "content": result})},
	}
}

func samplingWith(messages ...object) mutator {
	return asking(protocol.MethodCreateMessage, func(params object) { params["messages"] = messages })
}
