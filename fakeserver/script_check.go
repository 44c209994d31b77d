package fakeserver

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/protocol"
)

// compiler checks a script and prepares its content. A mistake is named by its path in the
// script's JSON form, such as reactions[1].steps[0].log.level.
type compiler struct {
	mistakes mistakes
	changes  map[*Change]*content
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
		k.noError(at+".text", checkQuotes(t.Text))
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
	var err error
	if t.input, err = compileSchema(t.InputSchema); err == nil {
		k.require(describesObject(t.InputSchema), at+".inputSchema", `its type is not "object"`)
		t.headers, err = protocol.HeaderParams(t.InputSchema)
	}
	k.noError(at+".inputSchema", err)
	if len(t.OutputSchema) > 0 {
		_, err = compileSchema(t.OutputSchema)
		k.noError(at+".outputSchema", err)
	}
	k.entrySteps(at, protocol.MethodCallTool, t.Steps)
	return t
}

func (k *compiler) match(at string, m Match) {
	k.require(m.Method != "", at, "it has no method")
	k.require(m.Nth >= 0, at+".nth", "it is negative")
	k.object(at+".arguments", m.Arguments)
	k.object(at+".params", m.Params)
	k.object(at+".capabilities", m.Capabilities)
	k.object(at+".answers", m.Answers)
}

func (k *compiler) object(at string, value jsontext.Value) {
	k.require(len(value) == 0 || value.IsValid() && value.Kind() == '{', at, "it is not a JSON object")
}

func (k *compiler) entrySteps(at, method string, steps []Step) {
	k.require(!slices.ContainsFunc(steps, func(s Step) bool { return s.Proceed }), at, "only a reaction can proceed")
	k.steps(at, method, steps)
}

func (k *compiler) steps(owner, method string, steps []Step) {
	var progress *Progress
	for i, step := range steps {
		at := fmt.Sprintf("%s.steps[%d]", owner, i)
		if actions := step.actions(); len(actions) == 1 {
			k.step(at+"."+actions[0], method, step)
		} else {
			k.require(false, at, "a step has one action, and this has %d %v", len(actions), actions)
		}
		if step.Progress != nil {
			k.require(progress == nil || step.Progress.Progress > progress.Progress, at+".progress", "it does not increase")
			progress = step.Progress
		}
	}
}

// actions names the fields that are set.
func (s Step) actions() (names []string) {
	for field, value := range reflect.ValueOf(s).Fields() {
		if !value.IsZero() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

func (k *compiler) step(at, method string, s Step) {
	if s.Change != nil {
		k.changes[s.Change] = k.content(at+".", *s.Change)
		return
	}
	if s.Raw != nil {
		k.raw(at, *s.Raw)
		return
	}
	encoded, err := protocol.Marshal(s)
	if err != nil {
		k.require(false, at, "it is not valid JSON: %v", err)
		return
	}
	mapStrings(encoded, func(text string) jsontext.Value {
		k.noError(at, checkQuotes(text))
		return encode(text)
	})
	oneWay := strings.HasPrefix(method, "notifications/") || method == http.MethodGet || method == http.MethodDelete
	switch {
	case s.Reply != nil, s.Fail != nil:
		k.require(!oneWay, at, "%s has no response", method)
		k.object(at, s.Reply)
	case s.Text != "":
		k.require(takesInput(method), at, "text cannot answer %s", method)
	case s.Structured != nil:
		k.require(method == protocol.MethodCallTool, at, "structured content cannot answer %s", method)
	case s.Log != nil:
		k.require(slices.Contains(logLevels, s.Log.Level), at+".level", "%q is not one of %v", s.Log.Level, logLevels)
	case s.Notify != nil:
		k.require(s.Notify.Method != "", at, "it has no method")
		k.object(at+".params", s.Notify.Params)
	case s.Ask != nil:
		k.asks(at, s.Ask)
	case s.Update != nil:
		k.require(s.Update.URI != "", at, "it has no uri")
	case s.Status != 0:
		k.require(s.Status >= 200 && s.Status <= 599, at, "%d is not from 200 to 599", s.Status)
	case s.Exit != nil:
		k.require(*s.Exit >= 0 && *s.Exit <= 255, at, "%d is not from 0 to 255", *s.Exit)
	case s.Header != nil:
		for _, name := range slices.Sorted(maps.Keys(s.Header)) {
			k.require(name != "" && !strings.ContainsAny(name, ": \r\n"), at, "%q is not the name of a header", name)
		}
	default:
		k.require(s.Delay >= 0 && (s.CloseStream == nil || s.CloseStream.Retry >= 0), at, "the time is negative")
	}
}

func (k *compiler) asks(owner string, asks []Ask) {
	k.require(len(asks) > 0, owner, "it asks for nothing")
	for i, ask := range asks {
		at := fmt.Sprintf("%s[%d]", owner, i)
		repeated := slices.ContainsFunc(asks[:i], func(other Ask) bool { return other.Key == ask.Key })
		k.require(ask.Key != "" && !repeated, at+".key", "each ask of a round needs a key of its own")
		k.object(at+".params", ask.Params)
		switch ask.Method {
		case protocol.MethodPing, protocol.MethodListRoots:
		case protocol.MethodCreateMessage, protocol.MethodElicit:
			k.require(ask.Unchecked || len(ask.Params) > 0, at, "%s needs params", ask.Method)
		default:
			k.require(ask.Unchecked && ask.Method != "", at+".method", "a client cannot be asked for %q", ask.Method)
		}
	}
}

func (k *compiler) raw(at string, raw Raw) {
	k.require(raw.Size >= 0 && raw.Pause >= 0, at, "its size or pause is negative")
	for i, chunk := range raw.Chunks {
		err := checkQuotes(chunk)
		if raw.Base64 {
			_, err = base64.StdEncoding.DecodeString(chunk)
		}
		k.noError(fmt.Sprintf("%s.chunks[%d]", at, i), err)
	}
}
