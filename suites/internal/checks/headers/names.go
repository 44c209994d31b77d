package headers

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func useOneOfEach(c *judge.Case, s grammar.Sending) error {
	var requests []conns.Request
	add := func(request probe.Request) {
		s.Vary(&request)
		requests = append(requests, conns.Request{Subject: request.Method, Request: request})
	}
	// An empty name is left out, since a header that mirrors it cannot be told from a missing one.
	if call, found := namedCall(c); found {
		add(call)
	}
	offered := c.Inventory()
	if prompt, found := offered.FirstNamed(c.Ctx, protocol.MethodListPrompts); found {
		add(offered.GetRequest(prompt))
	}
	if resource, found := offered.FirstNamed(c.Ctx, protocol.MethodListResources); found {
		add(inventory.ReadRequest(resource.ID))
	}
	if requests == nil {
		return cmp.Or(c.Unusable(), scenario.Skip("the server lists no prompt, no resource, and no tool that the run may call"))
	}
	return c.SendEach(requests)
}

// namedCall returns the call of a tool that has a name. For a built-in rule, it is one that has been seen to be quick.
func namedCall(c *judge.Case) (_ probe.Request, found bool) {
	if c.Custom {
		callable, _ := c.Inventory().Callable(c.Ctx) // a prompt or a resource will do
		for _, tool := range callable.Tools {
			if tool.ID != "" {
				return c.Inventory().CallRequest(tool.Entry, tool.Least), true
			}
		}
		return probe.Request{}, false
	}
	calls, err := c.Exercise().Calls(c.Ctx)
	if calls = slices.DeleteFunc(slices.Clone(calls), func(call exercise.Call) bool { return call.Tool.ID == "" }); err != nil || len(calls) == 0 {
		return probe.Request{}, false
	}
	return exercise.Quickest(calls).Sent.Request, true
}

func inBase64(args []grammar.Arg) (func(*probe.Request), error) {
	header := args[0].Text
	return func(r *probe.Request) {
		text, present := r.Name()
		if values := r.Header.Values(header); len(values) > 0 {
			text, _ = protocol.DecodeHeaderValue(values[0]) // one that is broken has no text
		} else if !present || !strings.EqualFold(header, protocol.HeaderName) {
			return
		}
		r.SetHeader(header, "=?base64?"+base64.StdEncoding.EncodeToString([]byte(text))+"?=")
	}, nil
}
