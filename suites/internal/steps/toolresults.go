package steps

import (
	"reflect"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func (w *World) toolResultSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "every successful result of a tool with an outputSchema has structuredContent that matches it", w.outputMatchesSchema)
	v.Add(scenario.Passive, "every result with structuredContent has a text block with the same JSON", w.structuredIsAlsoText)
	v.Add(scenario.Passive, `no tool result embeds a resource unless the server declares "resources"`, func() error {
		var t tally
		for _, m := range w.successes(protocol.MethodCallTool) {
			declared := w.declaredIn(m.Frame.Session)
			if declared != nil {
				t.judge(placeOf(m))
			}
			if declared != nil && slices.ContainsFunc(m.Result().Objects("content"), isEmbeddedResource) {
				if t.see(); !declared.Declares("resources") {
					t.flag(m, flaw.Undeclared, `the capability "resources"`, "embeds a resource without it")
				}
			}
		}
		return w.concludeResults(t, protocol.MethodCallTool, "no tool result embeds a resource")
	})
}

func isEmbeddedResource(block tree.Object) bool { return block.Text("type") == "resource" }

// successes returns the final results of a method that do not say isError.
func (w *World) successes(method string) (messages []*traffic.Message) {
	for _, result := range w.shapedResults() {
		if result.Answers.Method == method && completes(probe.Reply{Response: result.Message}) && !isTaskHandle(result.Message) {
			messages = append(messages, result.Message)
		}
	}
	return messages
}

func (w *World) outputMatchesSchema() error {
	var t tally
	declared, compiled := map[string]tree.Object{}, map[string]*schemas.Schema{}
	successes := w.successes(protocol.MethodCallTool)
	// In order, so that each result is held to the definition that was listed last before it.
	for _, m := range w.Traffic.Messages {
		if m.Answers != nil && m.Answers.Method == protocol.MethodListTools {
			for _, tool := range m.Result().Objects("tools") {
				declared[tool.Text("name")] = tool.Object("outputSchema")
				delete(compiled, tool.Text("name"))
			}
		}
		if len(successes) == 0 || successes[0] != m {
			continue
		}
		successes = successes[1:]
		name := m.Answers.Params().Text("name")
		if schema, listed := declared[name]; schema == nil {
			if listed {
				t.judge(placeOf(m)) // it promises nothing
			}
			continue
		}
		if compiled[name] == nil {
			compiled[name] = schemas.Compile(declared[name], w.Revision)
		}
		t.checkOutput(m, subjectOf(m.Answers), m.Result(), compiled[name])
	}
	return w.concludeResults(t, protocol.MethodCallTool, "no tool with an outputSchema gave a result")
}

func (t *tally) checkOutput(evidence traffic.Evidence, subject string, result tree.Object, schema *schemas.Schema) {
	const root = "$.result.structuredContent"
	content, present := result.Lookup("structuredContent")
	if !present {
		t.seeSubject(subject)
		t.add(evidence, flaw.Missing.At(root).In(subject), "structuredContent", "a result without it")
		return
	}
	problems, judged := schema.Validate(content)
	if !judged {
		t.miss(subject)
		return
	}
	t.seeSubject(subject)
	for _, problem := range problems {
		t.add(evidence, under(root, problem).In(subject), "structuredContent that matches the outputSchema", problem.Text)
	}
}

// under returns the key of a problem in the value at root.
func under(root string, problem schemas.Problem) flaw.Key {
	return problem.Key.At(root + strings.TrimPrefix(problem.Key.Path, "$"))
}

func (w *World) structuredIsAlsoText() error {
	var t tally
	for _, m := range w.successes(protocol.MethodCallTool) {
		content := m.Result().Get("structuredContent")
		if t.judge(placeOf(m)); content == nil || m.Result().Array("content") == nil {
			continue
		}
		if t.see(); !shownAsText(content, m.Result().Objects("content")) {
			t.add(m, flaw.Missing.At("$.result.content[*].text").In(subjectOf(m.Answers)), "a text block with the JSON of structuredContent", "none")
		}
	}
	return w.concludeResults(t, protocol.MethodCallTool, "no tool result has structuredContent")
}

func shownAsText(content any, blocks []tree.Object) bool {
	var texts []any
	for _, block := range blocks {
		if text, ok := block.Get("text").(string); ok {
			value, err := tree.Parse([]byte(text))
			if err != nil || text == content {
				value = text
			}
			texts = append(texts, value)
		}
	}
	if slices.ContainsFunc(texts, func(value any) bool { return reflect.DeepEqual(value, content) }) {
		return true
	}
	// SDKs wrap a value that is no object in one, and show it without the wrapper. Nothing is lost by that.
	if wrapper := tree.AsObject(content); len(wrapper) == 1 {
		for _, inner := range wrapper {
			items, isArray := inner.([]any)
			return shownAsText(inner, blocks) || isArray && len(items) == len(blocks)
		}
	}
	return false
}
