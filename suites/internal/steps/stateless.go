package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const inputRequired = "input_required"

func (w *World) statelessSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "the server has no handshake", w.hasNoHandshake)
	v.Add(scenario.Shared, `the server has refused "initialize"`, func() error {
		w.keep(w.Handshake)
		return w.hasNoHandshake()
	})
	v.Add(scenario.Shared, "the request cannot be taken for one of the handshake era", func() error {
		if w.Server.Transport == features.HTTP {
			return nil // its version header says otherwise
		}
		return w.hasNoHandshake()
	})
	v.Add(scenario.Shared, "the reply mentions the revision under test", func() error {
		text := w.reply.Body
		if w.reply.Response != nil {
			text = string(w.reply.Response.Raw)
		}
		if strings.Contains(text, string(w.Revision)) {
			return nil
		}
		return scenario.Found(flaw.Missing, "an error that names "+string(w.Revision), w.reply.String())
	})
	v.Add(scenario.Shared, "supportedVersions holds the revision under test", w.discoveryListsRevision)
	v.Add(scenario.Shared, "the error names {string} as requested, and lists the revision under test as supported", w.errorListsRevision)
	v.Add(scenario.Passive, `every result has the resultType "complete" or "input_required"`, w.resultsHaveType)
	v.Add(scenario.Passive, "every result has {string} in its _meta", func(key string) error {
		var t tally
		for _, result := range w.shapedResults() {
			method := result.Answers.Method
			if t.seeAt(flaw.Place{Probe: method}); !result.Result().Has("_meta", key) && method != protocol.MethodListen {
				t.add(result.Message, flaw.Missing.At(jsonmatch.Member("$.result._meta", key)).On(method), key+" in _meta", result.Name()+" has none")
			}
		}
		return w.conclude(t, noResults)
	})
	v.Add(scenario.Passive, "no message of the server is a request", func() error {
		var t tally
		for _, m := range w.Traffic.Messages {
			if t.see(); m.IsRequest() && !strings.HasPrefix(m.Method, "notifications/") {
				t.add(m, flaw.Unexpected.In(m.Method), "only responses and notifications", "a request")
			}
		}
		return w.conclude(t, noMessages)
	})
}

func (w *World) hasNoHandshake() error {
	return given(w.Handshake.Response.Result() == nil, "the server also has a handshake")
}

func (w *World) discoveryListsRevision() error {
	if err := w.unusable(); err != nil {
		return err
	}
	versions, isArray := w.reply.Result().Get("supportedVersions").([]any)
	if !isArray {
		return scenario.BlockedError{By: "discover-shape", Reason: "supportedVersions is no array"}
	}
	if !slices.Contains(versions, any(string(w.Revision))) {
		return scenario.Found(flaw.WrongValue.At("$.result.supportedVersions"), string(w.Revision)+" among them", tree.Show(versions))
	}
	return nil
}

func (w *World) errorListsRevision(requested string) error {
	if !w.reply.Response.IsErrorWith(protocol.CodeUnsupportedVersion) {
		return scenario.Skip("the reply is not the error that lists versions")
	}
	var t tally
	body := w.reply.Response.Body
	for member, fits := range map[string]bool{
		"requested": body.Get("error", "data", "requested") == any(requested),
		"supported": slices.Contains(body.Array("error", "data", "supported"), any(string(w.Revision))),
	} {
		if !fits {
			t.add(nil, missingOr(flaw.WrongValue, "$", body, "error", "data", member),
				fmt.Sprintf("data with requested %q and %s in supported", requested, w.Revision), body.Describe("error", "data"))
		}
	}
	return w.conclude(t, "")
}

func (w *World) resultsHaveType() error {
	var t tally
	for _, result := range w.shapedResults() {
		// An extension that both sides declare may add types.
		extended := len(result.Answers.Params().Object("_meta", protocol.MetaClientCapabilities, "extensions")) > 0
		kind, isString := result.Result().Get("resultType").(string)
		if t.seeMessage(result.Message); kind != "complete" && kind != inputRequired && (!isString || !extended) {
			t.flag(result.Message, missingOr(flaw.WrongValue, "$.result", result.Result(), "resultType"), `the resultType "complete" or "input_required"`, "has the resultType %s", result.Result().Describe("resultType"))
		}
	}
	return w.conclude(t, noResults)
}
