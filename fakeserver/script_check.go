package fakeserver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yosida95/uritemplate/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// compiler checks a script and prepares its content. A mistake is named by its path in the
// script's JSON form, such as reactions[1].steps[0].log.level.
type compiler struct {
	mistakes mistakes
	changes  map[*Change]*server.Content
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

// compile returns an interpreter for a script, or its mistakes.
func compile(script Script) (*interpreter, error) {
	k := compiler{changes: map[*Change]*server.Content{}}
	if len(script.Tools)+len(script.Resources)+len(script.Templates)+len(script.Prompts)+len(script.Completions) == 0 {
		script = withDefaultContent(script)
	}
	offered := k.content("", Change{Tools: script.Tools, Resources: script.Resources, Templates: script.Templates, Prompts: script.Prompts})
	for i, declared := range script.Completions {
		at := fmt.Sprintf("completions[%d]", i)
		k.require((declared.Prompt == "") != (declared.Template == ""), at, "set either prompt or template")
		k.require(slices.Contains(offered.ArgumentsOf(declared.Prompt, declared.Template), declared.Argument),
			at, "%q is not declared with the argument %q", declared.Prompt+declared.Template, declared.Argument)
		offered.Completions = append(offered.Completions, server.Completion(declared))
	}
	reactions := make([]reaction, len(script.Reactions))
	for i, r := range script.Reactions {
		at := fmt.Sprintf("reactions[%d]", i)
		k.match(at+".when", r.When)
		k.steps(at, r.When.Method, r.Steps)
		reactions[i].Reaction = r
	}
	k.quotedAnswers()
	if len(k.mistakes) > 0 {
		return nil, k.mistakes
	}
	return &interpreter{offered: offered, reactions: reactions, changes: k.changes, states: stateKeeper{key: rand.Text()}}, nil
}

func (k *compiler) content(prefix string, declared Change) *server.Content {
	taken := map[[2]string]bool{}
	entry := func(list string, i int, name, key string) (at string) {
		at = fmt.Sprintf("%s%s[%d]", prefix, list, i)
		k.require(name != "", at, "it has no name")
		k.require(!taken[[2]string{list, key}], at, "%q is declared twice", key)
		taken[[2]string{list, key}] = true
		return at
	}
	c := new(server.Content)
	for i, t := range declared.Tools {
		c.Tools = append(c.Tools, k.tool(entry("tools", i, t.Name, t.Name), t))
	}
	for i, r := range declared.Resources {
		at := entry("resources", i, r.Name, r.URI)
		uri, err := url.Parse(r.URI)
		k.require(err == nil && uri.IsAbs(), at+".uri", "%q is not an absolute URI", r.URI)
		k.require(r.Text == "" || r.Blob == nil, at, "it has both text and a blob")
		c.Resources = append(c.Resources, server.Resource(r))
	}
	for i, t := range declared.Templates {
		at := entry("templates", i, t.Name, t.URITemplate)
		pattern, err := uritemplate.New(t.URITemplate)
		k.require(err == nil && t.URITemplate != "", at+".uriTemplate", "%q is not a URI template", t.URITemplate)
		k.quotes(at+".text", t.Text)
		if err == nil {
			c.Templates = append(c.Templates, server.Template{ResourceTemplate: t.ResourceTemplate, Pattern: pattern, Text: t.textAt})
		}
	}
	for i, p := range declared.Prompts {
		k.entrySteps(entry("prompts", i, p.Name, p.Name), protocol.MethodGetPrompt, p.Steps)
		c.Prompts = append(c.Prompts, server.Prompt{Prompt: p.Prompt, Work: performing(p.Steps)})
	}
	return c
}

func (k *compiler) tool(at string, declared Tool) server.Tool {
	if len(declared.InputSchema) == 0 {
		declared.InputSchema = jsontext.Value(`{"type":"object"}`)
	}
	t := server.Tool{Tool: declared.Tool, Work: performing(declared.Steps)}
	if starts := slices.ContainsFunc(declared.Steps, func(s Step) bool { return s.StartTask }); t.SupportsTasks() && !starts {
		t.Work = performing(slices.Concat([]Step{{StartTask: true}}, declared.Steps))
	} else {
		k.require(t.SupportsTasks() || !starts, at, `startTask needs an execution whose taskSupport is "optional" or "required"`)
	}
	if t.Input = k.schema(at+".inputSchema", t.InputSchema); t.Input != nil {
		var err error
		k.require(server.DescribesObject(t.InputSchema), at+".inputSchema", `its type is not "object"`)
		t.Headers, err = protocol.HeaderParams(t.InputSchema)
		k.noError(at+".inputSchema", err)
	}
	if len(t.OutputSchema) > 0 {
		k.schema(at+".outputSchema", t.OutputSchema)
	}
	k.entrySteps(at, protocol.MethodCallTool, declared.Steps)
	return t
}

func (k *compiler) schema(at string, text jsontext.Value) *jsonschema.Schema {
	schema, err := server.CompileSchema(text)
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

// schemaMistake boils an error of compileSchema down to one cause, and the path to it from at.
func schemaMistake(at string, err error) mistake {
	invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err)
	if !ok {
		return mistake{at, err.Error()}
	}
	cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err)
	if !ok {
		return mistake{at, err.Error()}
	}
	for len(cause.Causes) > 0 {
		cause = cause.Causes[0]
	}
	path := []string{at}
	for _, name := range cause.InstanceLocation {
		if _, err := strconv.Atoi(name); err == nil {
			path = append(path, "["+name+"]")
		} else {
			path = append(path, "."+name)
		}
	}
	return mistake{strings.Join(path, ""), "not JSON Schema: " + cause.ErrorKind.LocalizedString(message.NewPrinter(language.English))}
}
