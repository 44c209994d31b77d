package fakeserver

import (
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

func subscriptionFaults() []fault {
	listens := calls(protocol.MethodListen)
	tagged := func(c call) object { return object{"_meta": object{protocol.MetaSubscriptionID: c.ID}} }
	return []fault{
		{"listen-refused", "listen-acknowledged", inModern,
			"Declares listChanged, but answers subscriptions/listen with -32601.",
			failing(listens, methodNotFound(protocol.MethodListen))},
		{"listen-never-acknowledged", "listen-acknowledged", inModern,
			"Keeps a subscription open without acknowledging it.",
			atAcknowledgment(func(c call, _ []byte) { c.link.begin() })},
		{"listen-acknowledged-late", "listen-acknowledged", inModern,
			"Announces a change of its prompts ahead of the acknowledgment.",
			atAcknowledgment(func(c call, acknowledgment []byte) {
				c.send(notification(protocol.NotifyPromptsChanged, encode(tagged(c))))
				c.send(acknowledgment)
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
			afterAcknowledgment(protocol.NotifyResourceUpdated, func(c call) object {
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
			afterAcknowledgment(protocol.NotifyPromptsChanged, func(call) object { return object{} })},
		{"listen-stream-dropped", "listen-ends-gracefully", onHTTP.from(protocol.Rev20260728),
			"Closes the stream of a subscription after acknowledging it, with no result.",
			atAcknowledgment(func(c call, acknowledgment []byte) {
				c.send(acknowledgment)
				c.abandon()
			})},
		{"listen-outlives-cancellation", "listen-cancel-stops", onStdio.from(protocol.Rev20260728),
			"Announces a change of its prompts to every subscription that it ever had, when a prompt is fetched.",
			keepingSubscriptions(tagged)},
		{"change-outside-subscription", "listen-notifications-tagged", inModern,
			"Announces a change of its tools in the reply to another request.",
			preceding(calls(leastNeeded), string(notification(protocol.NotifyToolsChanged, nil)))},
	}
}

func keepingSubscriptions(tagged func(listen call) object) bend {
	var listens sync.Map // of *call
	return intercept(anyCall, func(c call, next handler) {
		switch c.Method {
		case protocol.MethodListen:
			listens.Store(&c, true)
		case protocol.MethodGetPrompt:
			for listen := range listens.Range {
				c.send(notification(protocol.NotifyPromptsChanged, encode(tagged(*listen.(*call)))))
			}
		}
		next(c)
	})
}

// atAcknowledgment calls instead where the server would acknowledge a subscription.
func atAcknowledgment(instead func(c call, acknowledgment []byte)) bend {
	return intercept(calls(protocol.MethodListen), func(c call, next handler) {
		bent := c
		bent.send = func(message []byte) {
			if m, _ := protocol.Decode(message); m.Method == protocol.NotifyAcknowledged {
				instead(c, message)
			} else {
				c.send(message)
			}
		}
		next(bent)
	})
}

func afterAcknowledgment(method string, params func(listen call) object) bend {
	return atAcknowledgment(func(c call, acknowledgment []byte) {
		c.send(acknowledgment)
		c.send(notification(method, encode(params(c))))
	})
}

func inputFaults() []fault {
	callsTool := calls(protocol.MethodCallTool)
	asksRoots := callsFor(protocol.MethodCallTool, "ask_roots")
	return []fault{
		{"input-required-for-completion", "input-required-methods", inModern,
			`Answers completion/complete with "input_required".`,
			editingResult(func(c call) bool { return c.Method == protocol.MethodComplete && c.revision.Modern() }, func(_ call, result object) {
				delete(result, "completion")
				result["resultType"], result["requestState"] = "input_required", "warming-up"
			})},

		{"input-required-empty", "input-required-shape", inModern,
			`Answers a tool call with "input_required", and neither requests nor state.`,
			both(removing(asksRoots, "result", "inputRequests"), removing(asksRoots, "result", "requestState"))},
		{"input-request-unknown-method", "input-required-shape", inModern,
			"Puts a ping among its inputRequests.",
			setting(asksRoots, object{"method": protocol.MethodPing}, "result", "inputRequests", "client")},

		{"input-capabilities-assumed", "input-required-capability", inModern,
			"Asks for roots, whatever the request's _meta declares.",
			misreading(func(c call) bool { return asksRoots(c) && c.revision.Modern() },
				func(c *call) { c.meta.Capabilities = encode(object{"roots": object{}}) })},

		{"input-capabilities-remembered", "input-required-capability", onStdio.from(protocol.Rev20260728),
			"Keeps the capabilities of an earlier request for those that declare none.",
			rememberingCapabilities()},

		{"input-extra-refused", "input-extra-ignored", inModern,
			"Refuses a retry with an answer that it did not ask for.",
			failing(func(c call) bool {
				return callsTool(c) && hasMemberBeyond(member(c.Params, "inputResponses"), "model", "user", "client")
			}, invalidParams("Unexpected input response"))},

		{"missing-capability-200", "missing-capability-400", onHTTP.from(protocol.Rev20260728),
			"Sends -32021 with HTTP status 200 to a client that has no roots.",
			withServer(func(s *Server) bend {
				// The first status that is set holds.
				return misreading(func(c call) bool { return asksRoots(c) && c.revision.Modern() && s.admit(c) == nil },
					func(c *call) { c.link.setStatus(http.StatusOK) })
			})},

		{"input-missing-refused", "input-missing-asked-again", inModern,
			"Answers a retry that lacks the input with -32602.",
			failing(func(c call) bool { return callsTool(c) && string(member(c.Params, "inputResponses")) == "{}" },
				invalidParams("An input response is missing"))},

		{"request-state-unverified", "request-state-verified", inModern,
			"Completes a retry whatever its requestState.",
			misreading(callsTool, func(c *call) { c.setParam("requestState", nil) })},
	}
}

func rememberingCapabilities() bend {
	var declared sync.Map // jsontext.Value by *session
	return misreading(calls(protocol.MethodCallTool), func(c *call) {
		if hasMemberBeyond(c.meta.Capabilities) {
			declared.Store(c.session, c.meta.Capabilities)
		} else if earlier, ok := declared.Load(c.session); ok {
			c.meta.Capabilities = earlier.(jsontext.Value)
		}
	})
}

func samplingFaults() []fault {
	use := object{"role": "assistant", "content": object{"type": "tool_use", "id": "use-1", "name": "clock", "input": object{}}}
	result := object{"type": "tool_result", "toolUseId": "use-1", "content": []any{textBlock("Noon.")}}
	where := anywhere.from(protocol.Rev20251125)
	return []fault{
		{"sampling-tool-use-unanswered", "sampling-tool-results-paired", where,
			"Asks for sampling with a tool_use that no tool_result follows.",
			samplingWith(use, object{"role": "user", "content": textBlock("Go on.")})},
		{"sampling-tool-result-mixed", "sampling-tool-results-paired", inLegacy.from(protocol.Rev20251125),
			"Asks for sampling with text beside a tool_result.",
			samplingWith(use, object{"role": "user", "content": []any{result, textBlock("Go on.")}})},
		{"sampling-tool-result-as-assistant", "sampling-tool-results-paired", inModern,
			"Asks for sampling with a tool_result in a message of the assistant.",
			samplingWith(use, object{"role": "assistant", "content": result})},
	}
}

// samplingWith puts messages in each sampling request, whether it goes alone or inside a result.
func samplingWith(messages ...object) bend {
	return both(
		editingParams(protocol.MethodCreateMessage, func(params object) { params["messages"] = messages }),
		setting(calls(protocol.MethodCallTool), messages, "result", "inputRequests", "model", "params", "messages"))
}
