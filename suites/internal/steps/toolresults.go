package steps

import (
	"reflect"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
	"github.com/mcpconform/mcp-conform/suites/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/tree"
)

func (w *World) toolResultSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Passive, "every successful result of a tool with an outputSchema has structuredContent that matches it", w.outputMatchesSchema)
	v.Add(scenario.Passive, "every result with structuredContent has a text block with the same JSON", w.structuredIsAlsoText)
	v.Add(scenario.Passive, `no tool result embeds a resource unless the server declares "resources"`, func() error {
		var t tally
		for _, m := range w.successes(protocol.MethodCallTool) {
			declared := w.declaredIn(m.Frame.Session)
			if declared != nil && slices.ContainsFunc(m.Result().Objects("content"), isEmbeddedResource) {
				if t.see(); !declared.Declares("resources") {
					t.flag(m, `the capability "resources"`, "embeds a resource without it")
				}
			}
		}
		return w.conclude(t, "no tool result embeds a resource")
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
		if declared[name] == nil {
			continue
		}
		if compiled[name] == nil {
			compiled[name] = schemas.Compile(declared[name], w.Revision)
		}
		content, present := m.Result().Lookup("structuredContent")
		if !present {
			t.add(m, subjectOf(m.Answers), "structuredContent", "a result without it")
		} else if problems, judged := compiled[name].Validate(content); judged {
			if t.see(); problems != nil {
				t.add(m, subjectOf(m.Answers), "structuredContent that matches the outputSchema", strings.Join(problems, "; "))
			}
		}
	}
	return w.conclude(t, "no tool with an outputSchema gave a result")
}

func (w *World) structuredIsAlsoText() error {
	var t tally
	for _, m := range w.successes(protocol.MethodCallTool) {
		content := m.Result().Get("structuredContent")
		if content == nil || m.Result().Array("content") == nil {
			continue
		}
		if t.see(); !shownAsText(content, m.Result().Objects("content")) {
			t.add(m, subjectOf(m.Answers), "a text block with the JSON of structuredContent", "none")
		}
	}
	return w.conclude(t, "no tool result has structuredContent")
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
