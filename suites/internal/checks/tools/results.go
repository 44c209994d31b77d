package tools

import (
	"reflect"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
	"github.com/mcpconform/mcp-conform/suites/internal/symptom"
)

func outputMatchesSchema(c *judge.Case) error {
	var t judge.Tally
	// A client that declares extensions may be given other definitions.
	type tool struct {
		name    string
		invited bool
	}
	toolOf := func(name string, m *traffic.Message) tool {
		return tool{name, c.Traffic.DeclaredBy(m.Answers).Has("extensions")}
	}
	declared, compiled := map[tool]tree.Object{}, map[tool]*schemas.Schema{}
	successes := c.Traffic.Successes(protocol.MethodCallTool)
	// In order, so that each result is held to the definition that was listed last before it.
	for _, m := range c.Traffic.Messages {
		if m = m.Final(); m == nil || m.Answers == nil {
			continue
		}
		if m.Answers.Method == protocol.MethodListTools {
			for _, listed := range m.Result().Objects("tools") {
				declared[toolOf(listed.Text("name"), m)] = listed.Object("outputSchema")
				delete(compiled, toolOf(listed.Text("name"), m))
			}
		}
		name := toolOf(m.Answers.Params().Text("name"), m)
		if _, listed := declared[name]; !listed {
			name.invited = !name.invited
		}
		if m.Answers.Method == protocol.MethodCallTool && !m.Answers.Exchange.Negative() {
			checkRefusal(&t, m, declared[name])
		}
		if len(successes) == 0 || successes[0] != m {
			continue
		}
		successes = successes[1:]
		if schema, listed := declared[name]; schema == nil {
			if listed {
				t.Judge(judge.PlaceOf(m)) // it promises nothing
			}
			continue
		}
		if compiled[name] == nil {
			compiled[name] = schemas.Compile(declared[name], c.Revision)
		}
		CheckOutput(&t, m, inventory.SubjectOf(m.Answers), m.Result(), compiled[name])
	}
	return c.ConcludeResults(t, protocol.MethodCallTool, "no tool with an outputSchema gave a result")
}

// checkRefusal finds the result that an SDK has held back.
func checkRefusal(t *judge.Tally, m *traffic.Message, schema tree.Object) {
	if subject := inventory.SubjectOf(m.Answers); schema != nil && symptom.BreaksOutput(m, schema) {
		t.SeeSubject(subject)
		t.Add(m, flaw.ToolError.In(subject), "structuredContent that matches the outputSchema", symptom.Excerpt(probe.Reply{Response: m}))
	}
}

// CheckOutput holds a tool's result to its outputSchema.
func CheckOutput(t *judge.Tally, evidence traffic.Evidence, subject string, result tree.Object, schema *schemas.Schema) {
	const root = "$.result.structuredContent"
	content, present := result.Lookup("structuredContent")
	if !present {
		t.SeeSubject(subject)
		t.Add(evidence, flaw.Missing.At(root).In(subject), "structuredContent", "a result without it")
		return
	}
	problems, judged := schema.Validate(content)
	if !judged {
		t.Miss(subject)
		return
	}
	t.SeeSubject(subject)
	for _, problem := range problems {
		t.Add(evidence, judge.Under(root, problem.Key).In(subject), "structuredContent that matches the outputSchema", problem.Text)
	}
}

func structuredIsAlsoText(c *judge.Case) error {
	var t judge.Tally
	for _, m := range c.Traffic.Successes(protocol.MethodCallTool) {
		content := m.Result().Get("structuredContent")
		if t.Judge(judge.PlaceOf(m)); content == nil || m.Result().Array("content") == nil {
			continue
		}
		if t.See(); !shownAsText(content, m.Result().Objects("content")) {
			t.Add(m, flaw.Missing.At("$.result.content[*].text").In(inventory.SubjectOf(m.Answers)), "a text block with the JSON of structuredContent", "none")
		}
	}
	return c.ConcludeResults(t, protocol.MethodCallTool, "no tool result has structuredContent")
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
