package steps

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Hints are what the user has told the run about the server.
type Hints struct {
	ToolArguments     map[string]map[string]any
	PromptArguments   map[string]map[string]string
	TemplateVariables map[string]map[string]string
	// Roles holds the name of a tool for each role.
	Roles           map[Role]string
	ChangedResource string
}

// Role is something that a tool does. Its value is its key under "roles" in the config.
type Role string

// The roles.
const (
	Progress        Role = "progress"
	Logs            Role = "logs"
	AsksForInput    Role = "asksForInput"
	Slow            Role = "slow"
	ChangesList     Role = "changesList"
	ChangesResource Role = "changesResource"
)

// invites reports whether the user has named a tool for the ordinary calls.
func (h Hints) invites(name string) bool {
	_, hasArguments := h.ToolArguments[name]
	return name != "" && (hasArguments || name == h.Roles[Progress] || name == h.Roles[Logs] || name == h.Roles[AsksForInput])
}

// reserves reports whether a tool is only for the rules of its role, being too slow or too disruptive for the others.
func (h Hints) reserves(name string) bool {
	ordinary := name == h.Roles[Progress] || name == h.Roles[Logs] || name == h.Roles[AsksForInput]
	return !ordinary && (name == h.Roles[Slow] || name == h.Roles[ChangesList] || name == h.Roles[ChangesResource])
}

// lacking words the reason for a skip, with the key that would let the rule run.
func (w *World) lacking(role Role, reason string) string {
	switch name, isLive := w.Hints.Roles[role]; {
	case !isLive: // an audit has no roles
		return reason
	case name != "":
		return fmt.Sprintf("%s, though roles.%s names %q", reason, role, name)
	}
	return fmt.Sprintf("%s; name a tool for it in the config, as roles.%s", reason, role)
}

// toolFor returns the tool that has a role. A name that the server does not list is an error.
func (w *World) toolFor(role Role) (tool, error) {
	name := w.Hints.Roles[role]
	if name == "" {
		return tool{}, scenario.Skip("no tool is named in the config as roles.%s", role)
	}
	if w.MayCall == nil {
		return tool{}, scenario.SkippedError(noToolCalls)
	}
	listed, err := w.entriesOf(protocol.MethodListTools)
	if err != nil {
		return tool{}, err
	}
	i := slices.IndexFunc(listed.entries, func(e entry) bool { return e.id == name })
	if i < 0 {
		return tool{}, fmt.Errorf("roles.%s names the tool %q, which the server does not list", role, name)
	}
	t, ok := w.withArguments(listed.entries[i])
	if !ok {
		return t, fmt.Errorf("no arguments could be made for the tool %q; give some in the config, under arguments.tools", name)
	}
	return t, nil
}

// sampleWith is sample, with the entries that the user has named in any case.
func (w *World) sampleWith(entries []entry, plural string, isNamed func(id string) bool) []entry {
	picked := slices.Clone(w.sample(entries, plural))
	for _, e := range entries {
		if isNamed(e.id) && !slices.ContainsFunc(picked, func(other entry) bool { return other.id == e.id }) {
			picked = append(picked, e)
		}
	}
	return picked
}
