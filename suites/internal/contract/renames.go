package contract

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/compat"
)

var variable = regexp.MustCompile(`\{[^}]*\}`)

// findRenames pairs what is gone with what is new, by the surest sign first. It takes the pairs off both lists.
func findRenames(gone, added *[]string, before, after Entries) map[string]string {
	words := func(e *Entry) string { return strings.Join(strings.Fields(string(e.Description)), " ") }
	signs := []func(id string, e *Entry) string{
		func(id string, _ *Entry) string { return compat.Fold(variable.ReplaceAllString(id, "")) },
		func(_ string, e *Entry) string { return e.Name },
		func(_ string, e *Entry) string { return words(e) },
		func(_ string, e *Entry) string { return words(e) + argumentNames(e) },
	}
	renamed := map[string]string{}
	for _, sign := range signs {
		maps.Copy(renamed, compat.PairUp(gone, added, func(id string) string { return sign(id, before[id]) }, func(id string) string { return sign(id, after[id]) }))
	}
	// Many tools take just an id, and their descriptions differ in one word. So it takes two weak signs.
	maps.Copy(renamed, compat.PairAlike(gone, added, func(from, to string) bool {
		arguments, overlap := argumentNames(before[from]), compat.Overlap(words(before[from]), words(after[to]))
		sameArguments := arguments != "" && arguments == argumentNames(after[to])
		extends := strings.Contains(compat.Fold(to), compat.Fold(from)) || strings.Contains(compat.Fold(from), compat.Fold(to))
		return extends && (sameArguments || overlap >= 0.6) || sameArguments && overlap >= 0.9
	}))
	return renamed
}

func argumentNames(e *Entry) string {
	if names := slices.Sorted(maps.Keys(e.inputSchema().Object("properties"))); names != nil {
		return fmt.Sprintf("%q", names)
	}
	return ""
}
