package fakeserver

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/protocol"
)

// compiler checks a script and prepares its content. A mistake is named by its path in the
// script's JSON form, such as reactions[1].steps[0].log.level.
type compiler struct {
	mistakes mistakes
	changes  map[*Change]*content
	// answerKeys are those under which a client can answer, and answerQuotes what is quoted of them.
	answerKeys   []string
	answerQuotes []answerQuote
}

type mistake struct{ path, cause string }

// mistakes are all that is wrong with a script.
type mistakes []mistake

func (all mistakes) Error() string {
	lines := make([]string, len(all))
	for i, m := range all {
		lines[i] = fmt.Sprintf("fakeserver: script: %s: %s", m.path, m.cause)
	}
	return strings.Join(lines, "\n")
}

func (k *compiler) require(ok bool, at, format string, args ...any) {
	if !ok {
		k.mistakes = append(k.mistakes, mistake{at, fmt.Sprintf(format, args...)})
	}
}

func (k *compiler) noError(at string, err error) { k.require(err == nil, at, "%v", err) }

func (s *Server) load(script Script) error {
	k := compiler{changes: map[*Change]*content{}}
	if len(script.Tools)+len(script.Resources)+len(script.Templates)+len(script.Prompts)+len(script.Completions) == 0 {
		script = withDefaultContent(script)
	}
	offered := k.content("", Change{Tools: script.Tools, Resources: script.Resources, Templates: script.Templates, Prompts: script.Prompts})
	for i, completion := range script.Completions {
		at := fmt.Sprintf("completions[%d]", i)
		k.require((completion.Prompt == "") != (completion.Template == ""), at, "set either prompt or template")
		k.require(slices.Contains(offered.argumentsOf(completion.Prompt, completion.Template), completion.Argument),
			at, "%q is not declared with the argument %q", completion.Prompt+completion.Template, completion.Argument)
	}
	s.reactions = make([]reaction, len(script.Reactions))
	for i, r := range script.Reactions {
		at := fmt.Sprintf("reactions[%d]", i)
		k.match(at+".when", r.When)
		k.steps(at, r.When.Method, r.Steps)
		s.reactions[i].Reaction = r
	}
	k.quotedAnswers()
	s.script, s.changes = script, k.changes
	s.content.Store(offered)
	s.capabilities = s.impliedCapabilities()
	if script.Capabilities != nil {
		s.capabilities = *script.Capabilities
	}
	if len(k.mistakes) > 0 {
		return k.mistakes
	}
	return nil
}

func (k *compiler) content(prefix string, declared Change) *content {
	taken := map[[2]string]bool{}
	entry := func(list string, i int, name, key string) (at string) {
		at = fmt.Sprintf("%s%s[%d]", prefix, list, i)
		k.require(name != "", at, "it has no name")
		k.require(!taken[[2]string{list, key}], at, "%q is declared twice", key)
		taken[[2]string{list, key}] = true
		return at
	}
	c := &content{resources: declared.Resources, prompts: declared.Prompts}
	for i, t := range declared.Tools {
		c.tools = append(c.tools, k.tool(entry("tools", i, t.Name, t.Name), t))
	}
	for i, r := range declared.Resources {
		at := entry("resources", i, r.Name, r.URI)
		uri, err := url.Parse(r.URI)
		k.require(err == nil && uri.IsAbs(), at+".uri", "%q is not an absolute URI", r.URI)
		k.require(r.Text == "" || r.Blob == nil, at, "it has both text and a blob")
	}
	for i, t := range declared.Templates {
		at := entry("templates", i, t.Name, t.URITemplate)
		pattern, err := uritemplate.New(t.URITemplate)
		k.require(err == nil && t.URITemplate != "", at+".uriTemplate", "%q is not a URI template", t.URITemplate)
		k.quotes(at+".text", t.Text)
		if err == nil {
			c.templates = append(c.templates, template{t, pattern})
		}
	}
	for i, p := range declared.Prompts {
		k.entrySteps(entry("prompts", i, p.Name, p.Name), protocol.MethodGetPrompt, p.Steps)
	}
	return c
}

func (k *compiler) tool(at string, declared Tool) tool {
	if len(declared.InputSchema) == 0 {
		declared.InputSchema = jsontext.Value(`{"type":"object"}`)
	}
	t := tool{Tool: declared}
	if t.input = k.schema(at+".inputSchema", t.InputSchema); t.input != nil {
		var err error
		k.require(describesObject(t.InputSchema), at+".inputSchema", `its type is not "object"`)
		t.headers, err = protocol.HeaderParams(t.InputSchema)
		k.noError(at+".inputSchema", err)
	}
	if len(t.OutputSchema) > 0 {
		k.schema(at+".outputSchema", t.OutputSchema)
	}
	k.entrySteps(at, protocol.MethodCallTool, t.Steps)
	return t
}

func (k *compiler) schema(at string, text jsontext.Value) *jsonschema.Schema {
	schema, err := compileSchema(text)
	if err != nil {
		k.mistakes = append(k.mistakes, schemaMistake(at, err))
	}
	return schema
}

func (k *compiler) match(at string, m Match) {
	k.require(m.Method != "", at, "it has no method")
	k.require(m.Nth >= 0, at+".nth", "it is negative")
	k.object(at+".arguments", m.Arguments)
	k.object(at+".params", m.Params)
	k.object(at+".capabilities", m.Capabilities)
	k.object(at+".answers", m.Answers)
	k.expectAnswers(m.Answers)
}

func (k *compiler) object(at string, value jsontext.Value) {
	k.require(len(value) == 0 || value.IsValid() && value.Kind() == '{', at, "it is not a JSON object")
}
