package steps

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) capabilitySteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the reply lists nothing", func() error {
		if asked := w.reply.Exchange; asked != nil {
			w.judgeSubject(listKinds[asked.Name()].capability)
		}
		for _, kind := range listKinds {
			if count := len(w.reply.Result().Array(kind.member)); count > 0 {
				return scenario.Found(flaw.Undeclared.In(kind.capability), "the capability, or no entries", fmt.Sprintf("%d %s", count, kind.member))
			}
		}
		return nil
	})
	v.Add(scenario.Passive, "every request and change notification of the server is covered by a declared capability", w.capabilitiesAreRespected)
	v.Add(scenario.Passive, "no two requests of the server in one session have the same id", w.serverIDsAreUnique)
}

// announcedBy maps each change notification to the server capability that announces it.
var announcedBy = map[string]string{
	protocol.NotifyToolsChanged:     "tools.listChanged",
	protocol.NotifyPromptsChanged:   "prompts.listChanged",
	protocol.NotifyResourcesChanged: "resources.listChanged",
	protocol.NotifyResourceUpdated:  "resources.subscribe",
}

// initiated returns the server's requests and notifications. Whatever the client was doing
// when they came, they are the server's own idea.
func (w *World) initiated(methods ...string) (messages []*traffic.Message) {
	for _, m := range w.Traffic.Messages {
		replayed := m.Frame.Exchange != nil && m.Frame.Exchange.Resumes != nil && m.Frame.Exchange.Negative()
		if _, named := m.Body.LookupText("method"); named && !m.IsResponse() && !replayed && (methods == nil || slices.Contains(methods, m.Method)) {
			messages = append(messages, m)
		}
	}
	return messages
}

// declaredIn returns the server's capabilities as a session knows them. A stateless
// client need not have asked, so there any discovery counts.
func (w *World) declaredIn(session *traffic.Session) tree.Object {
	if session.Capabilities != nil || !w.Revision.Modern() {
		return session.Capabilities
	}
	capabilities, _ := once(w.Exam, "discovered", func() (tree.Object, error) {
		for _, exchange := range w.Traffic.Exchanges {
			if exchange.Session.Capabilities != nil {
				return exchange.Session.Capabilities, nil
			}
		}
		return nil, nil
	})
	return capabilities
}

func (w *World) capabilitiesAreRespected() error {
	var t tally
	for _, m := range w.initiated() {
		session := m.Frame.Session
		if capability, isChange := announcedBy[m.Method]; isChange && session.Capabilities != nil {
			if t.seeSubject(m.Method); !session.Capabilities.Declares(capability) {
				t.add(m, flaw.Undeclared.In(m.Method), "the server to declare "+capability, "the notification without it")
			}
		} else if needed := neededFor(m.Method, m.Params()); needed != nil {
			t.seeSubject(m.Method)
			if missing := missingFrom(session.ClientCapabilities, needed); missing != "" {
				t.add(m, flaw.Undeclared.Of(missing).In(m.Method), "no request that the client did not offer to take", "one that needs "+missing)
			}
		}
	}
	return w.conclude(t, "the server sent no request and no change notification")
}

// neededFor returns the client capabilities that a request of the server depends on.
func neededFor(method string, params tree.Object) []string {
	switch {
	case method == protocol.MethodListRoots:
		return []string{"roots"}
	case method == protocol.MethodCreateMessage && (params.Has("tools") || params.Has("toolChoice")):
		return []string{"sampling", "sampling.tools"}
	case method == protocol.MethodCreateMessage:
		return []string{"sampling"}
	case method == protocol.MethodElicit && params.Text("mode") == "url":
		return []string{"elicitation", "elicitation.url"}
	case method == protocol.MethodElicit:
		return []string{"elicitation"}
	}
	return nil
}

func missingFrom(capabilities tree.Object, needed []string) string {
	for _, capability := range needed {
		if !capabilities.Declares(capability) {
			return capability
		}
	}
	return ""
}

func (w *World) serverIDsAreUnique() error {
	type use struct {
		session *traffic.Session
		id      protocol.ID
	}
	var t tally
	first := map[use]*traffic.Message{}
	for _, m := range w.initiated() {
		// Without a session id, the requests of one client may come from any number of servers.
		sessionless := m.Frame.Exchange != nil && !m.Frame.Session.EventStream && m.Frame.Exchange.Request.Header.Get(protocol.HeaderSessionID) == ""
		if !m.IsRequest() || sessionless {
			continue
		}
		t.seeMessage(m)
		key := use{m.Frame.Session, m.ID}
		if earlier := first[key]; earlier == nil {
			first[key] = m
		} else if !isCopy(earlier, m) {
			t.add(m, flaw.Duplicate.At("$.id"), "a new id for each request", fmt.Sprintf("%s has the id %s again", m.Method, m.ID))
		}
	}
	return w.conclude(t, w.lacking(AsksForInput, noServerRequests))
}

const noServerRequests = "the server sent no request"
