package reports

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// enabler matches the flag or the key with which the reason for a skip ends.
var enabler = regexp.MustCompile(`as (roles\.\w+)$|--call-tools (?:all|open-world)|--inputs many|arguments\.tools|--contract FILE`)

// switchesFor counts the skips that the user can switch on, by what it takes.
func switchesFor(skips []Result) string {
	var roles, others []string
	for _, skip := range skips {
		found := enabler.FindAllStringSubmatch(skip.Message, -1)
		switch last := len(found) - 1; {
		case found == nil:
		case found[last][1] != "":
			roles = append(roles, strings.TrimPrefix(found[last][1], "roles."))
		default:
			others = append(others, found[last][0])
		}
	}
	var parts []string
	for _, alike := range groupBy(others, strings.TrimSpace) {
		parts = append(parts, fmt.Sprintf("%d more with %s", len(alike), alike[0]))
	}
	if roles != nil {
		parts = append(parts, fmt.Sprintf("%d more with roles in the config (%s)", len(roles), join(slices.Compact(slices.Sorted(slices.Values(roles))))))
	}
	return strings.Join(parts, " · ")
}
