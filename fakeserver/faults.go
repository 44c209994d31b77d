package fakeserver

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/faults"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Fault is one way in which the server can misbehave.
type Fault struct {
	// Name goes in Options.Faults.
	Name string
	// Description says what the server does wrong.
	Description string
	// Rule is the id of the rule that this breaks.
	Rule string
	// Transports are where it breaks the rule: any of "http", "sse" (HTTP+SSE) and "stdio".
	Transports []string
	// Revisions are those in which it breaks the rule, oldest first. Each holds on those
	// of the Transports that carry it: "sse" ends with 2025-11-25, and "http" begins with 2025-03-26.
	Revisions []protocol.Revision
}

// Faults returns every fault, in order of name.
func Faults() []Fault {
	var all []Fault
	for _, f := range faults.All() {
		all = append(all, Fault{f.Name, f.Description, f.Rule, f.Transports(), f.Revisions()})
	}
	slices.SortFunc(all, func(a, b Fault) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func applyFault(s *server.Server, name string) error {
	f, err := faults.Named(name)
	if err != nil {
		return err
	}
	if f.NeedsTaskTools() {
		s.Offer(taskTools())
	}
	if f.NeedsApp() {
		s.Offer(appContent())
	}
	f.Apply(s)
	return nil
}
