package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// sendForEach sends one request for each item of a subject.
func sendForEach(c *judge.Case, s grammar.Sending, method string) error {
	selection, err := s.Each.All(c)
	if err != nil || selection.IsEmpty() {
		return cmp.Or[error](err, scenario.SkippedError(selection.None))
	}
	usual, err := usualRequests(c, method)
	if err != nil {
		return err
	}
	var round exercise.Round
	admitted := false
	for item := range selection.Items {
		subject := item.Place.Subject
		if !s.Each.Admits(item) {
			c.JudgeSubject(subject) // it cannot have the flaw
			continue
		}
		admitted = true
		request, possible := usual.requests[subject]
		if !possible && usual.noun == s.Each.Variable {
			continue
		}
		request.Method, request.Header = method, nil
		if item.Request != nil && item.Request.Method == method {
			request = *item.Request
		}
		variables := jsonmatch.Variables{s.Each.Variable: item.Value, grammar.ArgumentsVariable: plain(request.Params.Object("arguments"))}
		if err := s.VaryWith(variables, &request); err != nil {
			return fmt.Errorf("%s: %w", subject, err)
		}
		if err := prepareCall(c, &request); err != nil {
			return err
		}
		if !usual.forbids(request) {
			round.Requests = append(round.Requests, conns.Request{Subject: subject, Detail: item.Detail, Request: request})
		}
	}
	if !admitted {
		return scenario.Skip("there is no %s", s.Each.Written)
	}
	if round.Requests == nil {
		return scenario.Skip("there is no %s that the run can send %q for", s.Each.Written, method)
	}
	sample, remark := inventory.SampleRequests(round.Requests, s.Each.Phrase+"s")
	round.Remarks = slices.Concat(usual.remarks, []string{remark})
	round.Replies, err = c.Conn.AskEach(sample)
	return c.KeepRound(round, err)
}

// plain returns an object as decoded JSON.
func plain(object tree.Object) any {
	value, _ := jsonmatch.Parse([]byte(tree.Show(object))) // it has just been encoded
	return value
}

// usual holds the ordinary request of one method for each entry that has one, by subject.
type usual struct {
	noun     string
	requests map[string]probe.Request
	remarks  []string
	tools    *inventory.Listing
}

func usualRequests(c *judge.Case, method string) (u usual, err error) {
	offered := c.Inventory()
	u.requests = map[string]probe.Request{}
	switch method {
	case protocol.MethodCallTool:
		callable, err := offered.Callable(c.Ctx)
		if err != nil {
			return u, err
		}
		u.noun, u.remarks = "tool", slices.Clone(callable.Remarks)
		for _, tool := range callable.Tools {
			u.requests[tool.Subject] = offered.CallRequest(tool.Entry, tool.Least)
		}
		u.tools, err = offered.Offered(c.Ctx, protocol.MethodListTools)
		return u, err
	case protocol.MethodGetPrompt:
		u.noun = "prompt"
		for _, prompt := range offered.EntriesIfAny(c.Ctx, protocol.MethodListPrompts) {
			if prompt.HasID {
				u.requests[prompt.Subject] = offered.GetRequest(prompt)
			}
		}
	case protocol.MethodReadResource:
		u.noun = "resource"
		for _, resource := range offered.EntriesIfAny(c.Ctx, protocol.MethodListResources) {
			if resource.IsReadable() {
				u.requests[resource.Subject] = inventory.ReadRequest(resource.ID)
			}
		}
		for _, template := range offered.EntriesIfAny(c.Ctx, protocol.MethodListResourceTemplates) {
			if request, ok := offered.TemplateRequest(template); ok {
				u.requests[template.Subject] = request
			}
		}
	}
	return u, nil
}

// forbids reports whether a variation has turned a request into the call of a tool that the run may not call.
func (u usual) forbids(request probe.Request) bool {
	if u.tools == nil {
		return false
	}
	tool, listed := u.tools.Find(request.Params.Text("name"))
	_, callable := u.requests[tool.Subject]
	return listed && !callable
}
