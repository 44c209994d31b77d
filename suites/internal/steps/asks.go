package steps

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// These steps look at what the server asks of the client.
func (w *World) askSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, `every "tool_use" in a sampling request is followed by a message of matching "tool_result" blocks only`, w.toolUsesArePaired)
	v.Add(scenario.Passive, `no sampling request has the includeContext "thisServer" or "allServers" unless the client declares "sampling.context"`, w.contextIsOffered)
	v.Add(scenario.Passive, `every "notifications/elicitation/complete" names an elicitation that its session was given`, w.completedElicitationsAreKnown)
}

const noSampling = "the server asked for no sampling"

// samplingRequests returns the params of each, whether it came alone or inside a result.
func (w *World) samplingRequests(visit func(*traffic.Message, tree.Object)) {
	for _, m := range w.Traffic.Messages {
		if m.Method == protocol.MethodCreateMessage {
			visit(m, m.Params())
		}
		for _, request := range m.Result().Object("inputRequests") {
			if request := tree.AsObject(request); request.Text("method") == protocol.MethodCreateMessage {
				visit(m, request.Object("params"))
			}
		}
	}
}

func (w *World) toolUsesArePaired() error {
	var t tally
	w.samplingRequests(func(m *traffic.Message, params tree.Object) {
		t.seeMessage(m)
		var awaited []string
		for i, message := range append(params.Objects("messages"), nil) {
			blocks := message.Objects("content")
			if block := message.Object("content"); block != nil {
				blocks = []tree.Object{block}
			}
			results := idsOf(blocks, "tool_result", "toolUseId")
			if !slices.Equal(results, awaited) || results != nil && (len(results) != len(blocks) || message.Text("role") != "user") {
				t.flag(m, flaw.WrongValue.Of("messages"), "a user message with one tool_result for each tool_use, and nothing else", "breaks the pairing at messages[%d]", i)
				return
			}
			awaited = idsOf(blocks, "tool_use", "id")
		}
	})
	return w.conclude(t, w.lacking(AsksForInput, noSampling))
}

func idsOf(blocks []tree.Object, kind, member string) (ids []string) {
	for _, block := range blocks {
		if block.Text("type") == kind {
			ids = append(ids, block.Text(member))
		}
	}
	slices.Sort(ids)
	return ids
}

func (w *World) contextIsOffered() error {
	var t tally
	w.samplingRequests(func(m *traffic.Message, params tree.Object) {
		offered := m.Frame.Session.ClientCapabilities
		if m.Answers != nil {
			offered = m.Answers.Params().Object("_meta", protocol.MetaClientCapabilities)
		}
		wanted := params.Text("includeContext")
		if t.seeMessage(m); (wanted == "thisServer" || wanted == "allServers") && !offered.Declares("sampling.context") {
			t.flag(m, flaw.Undeclared, `no includeContext, or "none"`, "asks for %q", wanted)
		}
	})
	return w.conclude(t, w.lacking(AsksForInput, noSampling))
}

func (w *World) completedElicitationsAreKnown() error {
	type elicitation struct {
		session *traffic.Session
		id      string
	}
	// All are collected first: the request and the notification may travel on different streams.
	given := map[elicitation]bool{}
	for _, m := range w.Traffic.Messages {
		asked := m.Body.Objects("error", "data", "elicitations")
		if m.Method == protocol.MethodElicit {
			asked = append(asked, m.Params())
		}
		for _, params := range asked {
			if id, found := params.LookupText("elicitationId"); found {
				given[elicitation{m.Frame.Session, id}] = true
			}
		}
	}
	var t tally
	for _, m := range w.initiated(protocol.NotifyElicitationComplete) {
		id, found := m.Params().LookupText("elicitationId") // a notification without one has the wrong shape
		if t.seeMessage(m); found && !given[elicitation{m.Frame.Session, id}] {
			t.add(m, flaw.WrongValue.At("$.params.elicitationId"), "the id of an elicitation of this session", "another id")
		}
	}
	return w.conclude(t, "the server announced the end of no elicitation")
}
