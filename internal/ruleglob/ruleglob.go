// Package ruleglob matches the globs that users select rules with.
package ruleglob

import (
	"fmt"
	"path"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/spelling"
)

// Matches reports whether any of globs matches a rule's id.
func Matches(id string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, id) // Check reports a malformed glob
		return matched
	})
}

// Check refuses a glob that matches no rule of catalogue, and says what to try.
func Check(glob string, catalogue []features.Rule) error {
	var ids []string
	for _, rule := range catalogue {
		matched, err := path.Match(glob, rule.ID)
		if err != nil {
			return fmt.Errorf("no rule matches %q: %w", glob, err)
		}
		if matched {
			return nil
		}
		ids = append(ids, rule.ID)
	}
	if nearest := spelling.Nearest(glob, ids); nearest != "" {
		return fmt.Errorf("no rule matches %q; did you mean %s?", glob, nearest)
	}
	return fmt.Errorf("no rule matches %q; 'mcp-conform rules' lists them, and with --client those of the client", glob)
}

// Contracts matches the built-in rules that compare a server with its contract.
const Contracts = "contract-*"
