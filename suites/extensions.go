package suites

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/checks"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// enterExtension has the scenario of an extension declare that, and skips it on a server that does not use it.
func (t *testCase) enterExtension(c *judge.Case) error {
	id := t.rule.Extension
	if id == "" {
		return nil
	}
	capabilities := conns.EveryExtension()
	if !capabilities.Has("extensions", id) {
		capabilities = probe.WithExtension(capabilities, id, tree.Object{})
	}
	switch {
	case t.phase == scenario.Passive:
	case c.Revision.Modern():
		c.Conn.Declare(capabilities)
	case c.Custom:
		if err := c.Conn.UseNew(capabilities); err != nil {
			return err
		}
		c.Conn.Listen()
	}
	used, err := checks.Language().IsUsed(c, id)
	if t.rule.unused.Store(err == nil && !used); err == nil && !used {
		return errUnused(id)
	}
	return err
}

func errUnused(extension string) error {
	return scenario.ExcusedError("the server does not use the extension " + extension)
}

// isOutOfScope holds for a rule whose extension the server does not use. One that has not run goes with those that have.
func (p plan) isOutOfScope(rule *plannedRule) bool {
	isUnused := func(other *plannedRule) bool { return other.Extension == rule.Extension && other.unused.Load() }
	return rule.unused.Load() || rule.cases == nil && slices.ContainsFunc(p.rules, isUnused)
}
