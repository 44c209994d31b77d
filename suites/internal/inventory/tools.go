package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// ErrNoToolCalls is the skip of a step that would call a tool under --call-tools none.
const ErrNoToolCalls = scenario.ExcusedError("the run may call no tools (--call-tools none)")

// Tool is a tool that the run may call, with arguments that fit its inputSchema.
type Tool struct {
	Entry
	Input *schemas.Schema
	// Least has only what is required, and Full every property.
	Least, Full tree.Object
}

// Equal goes by the name.
func (t Tool) Equal(other Tool) bool { return t.Subject == other.Subject }

// Callable are the tools that the ordinary calls go to.
type Callable struct {
	Tools []Tool
	// Remarks say which were left out.
	Remarks []string
}

// Callable returns the tools that the run may call without a task, or a skip if there are none.
func (inv *Inventory) Callable(ctx context.Context) (Callable, error) {
	return inv.callable.Get(func() (c Callable, _ error) {
		allowed, err := inv.Allowed(ctx)
		if err != nil {
			return c, err
		}
		if allowed == nil {
			return c, inv.noneAllowed(ctx)
		}
		if allowed = slices.DeleteFunc(allowed, func(e Entry) bool { return inv.requiresTask(e) }); len(allowed) == 0 {
			return c, scenario.Skip("every tool that the run may call requires a task")
		}
		sample, remark := inv.Sample(allowed, "tools that may be called")
		for _, e := range sample {
			if t, ok := inv.WithArguments(e); ok {
				c.Tools = append(c.Tools, t)
			}
		}
		if c.Remarks = []string{remark}; len(c.Tools) < len(sample) {
			c.Remarks = append(c.Remarks, fmt.Sprintf("no arguments could be made for %d of %d tools", len(sample)-len(c.Tools), len(sample)))
		}
		return c, scenario.Given(c.Tools != nil, "no arguments could be made for any tool that the run may call; give some in the config, under arguments.tools")
	})
}

// requiresTask holds only before 2026-07-28, where the client chooses a task.
func (inv *Inventory) requiresTask(tool Entry) bool {
	return tool.TaskSupport() == "required" && !inv.pool.Revision.Modern()
}

// noneAllowed is the skip that says why the run may call none of the listed tools.
func (inv *Inventory) noneAllowed(ctx context.Context) error {
	listed, err := inv.Offered(ctx, protocol.MethodListTools)
	if err != nil {
		return err
	}
	const wayOut = "; name some in the config, under arguments.tools, or use --call-tools "
	switch {
	case len(listed.Entries) == 0:
		return scenario.Skip("the server lists no tool")
	case slices.ContainsFunc(listed.Entries, func(e Entry) bool { return inv.MayCall(e.Object) }):
		return scenario.Skip("each tool that the run may call is kept for its role, or shares its name with one that it may not call")
	case slices.ContainsFunc(listed.Entries, Entry.IsReadOnly):
		return scenario.Skip("each tool that declares readOnlyHint declares openWorldHint too" + wayOut + "open-world")
	}
	return scenario.Skip("no tool declares readOnlyHint" + wayOut + "all")
}

// Hints reports whether a tool has an annotation, such as "idempotentHint", that is true.
func (e Entry) Hints(annotation string) bool { return e.Get("annotations", annotation) == any(true) }

// IsReadOnly reports whether a tool says that it changes nothing.
func (e Entry) IsReadOnly() bool { return e.Hints("readOnlyHint") }

// These keep a tool from the ordinary requests, and not from the rules of its role or of tasks.
const (
	KeptForRole = "kept for its role"
	OnlyAsTask  = "callable only as a task"
)

// WhyNotCalled returns what keeps the run from calling a tool with ordinary requests, and "" if nothing does.
func (inv *Inventory) WhyNotCalled(tool Entry) string {
	switch {
	case inv.MayCall == nil:
		return "ruled out (--call-tools none)"
	case inv.Hints.reserves(tool.ID):
		return KeptForRole
	case !inv.allows(tool) && tool.IsReadOnly():
		return "marked open-world (--call-tools open-world)"
	case !inv.allows(tool):
		return "not marked read-only (--call-tools all)"
	case inv.requiresTask(tool):
		return OnlyAsTask
	}
	return ""
}

// Allowed returns the tools that the run may call: each name once, and none that any entry with that name rules out.
func (inv *Inventory) Allowed(ctx context.Context) (allowed []Entry, _ error) {
	if inv.MayCall == nil {
		return nil, ErrNoToolCalls
	}
	listed, err := inv.Offered(ctx, protocol.MethodListTools)
	if err != nil {
		return nil, err
	}
	done := map[string]bool{}
	for _, e := range listed.Entries {
		done[e.ID] = done[e.ID] || !inv.allows(e)
	}
	for _, e := range listed.Entries {
		if e.HasID && !done[e.ID] {
			allowed, done[e.ID] = append(allowed, e), true
		}
	}
	return allowed, nil
}

func (inv *Inventory) allows(tool Entry) bool {
	return (inv.MayCall(tool.Object) || inv.Hints.names(tool)) && !inv.Hints.reserves(tool.ID)
}

// WithArguments gives a tool the user's arguments, or makes some up if it can.
func (inv *Inventory) WithArguments(e Entry) (t Tool, ok bool) {
	t = Tool{Entry: e, Input: schemas.Compile(e.Object.Object("inputSchema"), inv.pool.Revision)}
	if given, ok := inv.Hints.ToolArguments[e.ID]; ok {
		t.Least, t.Full = given.First(), given.First()
		return t, true
	}
	if t.Least, ok = t.Input.Arguments(false); !ok {
		return t, false
	}
	if t.Full, ok = t.Input.Arguments(true); !ok {
		t.Full = t.Least
	}
	if !e.IsReadOnly() && e.Destroys() {
		t.Least, t.Full = withUnlikelyIDs(t.Input, t.Least), withUnlikelyIDs(t.Input, t.Full)
	}
	return t, true
}

// ToolFor returns the tool that has a role. A name that the server does not list is an error.
func (inv *Inventory) ToolFor(ctx context.Context, role Role) (Tool, error) {
	name := inv.Hints.Roles[role]
	if name == "" {
		return Tool{}, scenario.Skip("no tool is named in the config as roles.%s", role)
	}
	if inv.MayCall == nil {
		return Tool{}, ErrNoToolCalls
	}
	listed, err := inv.Offered(ctx, protocol.MethodListTools)
	if err != nil {
		return Tool{}, err
	}
	entry, found := listed.Find(name)
	if !found {
		return Tool{}, UnlistedError{Mention{role.key(), name}}
	}
	t, ok := inv.WithArguments(entry)
	if !ok {
		return t, fmt.Errorf("no arguments could be made for the tool %q; give some in the config, under arguments.tools", name)
	}
	return t, nil
}
