package tasks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// maxTools is small because a task is costly work, and several scenarios start their own.
const maxTools = 4

// toolsWith returns the tools that the run may call and whose taskSupport is one of those given.
func toolsWith(c *judge.Case, support ...string) (tools []inventory.Tool, _ error) {
	offered := c.Inventory()
	if err := offered.Declares("tasks.requests.tools.call"); err != nil {
		return nil, err
	}
	allowed, err := offered.Allowed(c.Ctx)
	if err != nil {
		return nil, err
	}
	suits := func(e inventory.Entry) bool { return slices.Contains(support, supportOf(e)) }
	if !slices.ContainsFunc(offered.EntriesIfAny(c.Ctx, protocol.MethodListTools), suits) {
		return nil, scenario.Skip("no tool is listed with such task support")
	}
	if allowed = slices.DeleteFunc(allowed, func(e inventory.Entry) bool { return !suits(e) }); len(allowed) == 0 {
		return nil, scenario.Skip("no tool with such task support declares readOnlyHint; --call-tools all calls the others too")
	}
	slices.SortFunc(allowed, func(a, b inventory.Entry) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range allowed {
		if len(tools) == maxTools {
			c.Remark(fmt.Sprintf("tried %d of the %d tools with task support", maxTools, len(allowed)))
			break
		}
		if t, ok := offered.WithArguments(e); ok {
			tools = append(tools, t)
		}
	}
	return tools, scenario.Given(tools != nil, "no arguments could be made for any tool with task support")
}

func supportingTools(c *judge.Case) ([]inventory.Tool, error) {
	return toolsWith(c, "optional", "required")
}

func supportOf(tool inventory.Entry) string { return cmp.Or(tool.TaskSupport(), "forbidden") }

// rulesOut reports whether a tool's taskSupport tells a correct client not to send request.
func rulesOut(tool inventory.Entry, request probe.Request) bool {
	if request.Params.Has("task") {
		return supportOf(tool) != "optional" && supportOf(tool) != "required"
	}
	return supportOf(tool) == "required"
}

// workingTool takes the first by name whose plain call has succeeded, so that a refusal can only be about the task.
func workingTool(c *judge.Case) (inventory.Tool, error) {
	calls, err := c.Exercise().PlainCalls(c.Ctx)
	if err != nil {
		return inventory.Tool{}, err
	}
	calls = slices.DeleteFunc(calls, func(call exercise.Call) bool { return !call.IsSuccess() || call.Tool.TaskSupport() == "optional" })
	if len(calls) == 0 {
		return inventory.Tool{}, scenario.Skip("no tool without task support gave a result")
	}
	return slices.MinFunc(calls, func(a, b exercise.Call) int { return cmp.Compare(a.Tool.Subject, b.Tool.Subject) }).Tool, nil
}
