// Package schemacounts keeps a JSON Schema's counts within what the validator can read. It reads them into
// an int, so the largest number of the author's language, meant as "no limit", would wrap round to zero or less.
package schemacounts

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

var counts = []string{"minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties"}

// InRange returns a copy of a decoded schema, with each count that no value can reach lowered to one that an int holds.
func InRange(schema any) any { return lowered(schema, "") }

// lowered takes the name of the member that holds the value.
func lowered(value any, name string) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, member := range value {
			if isData := (key == "const" || key == "enum") && name != "properties"; !isData {
				member = lowered(member, key)
			}
			copied[key] = member
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range copied {
			copied[i] = lowered(item, "")
		}
		return copied
	case float64, fmt.Stringer: // the latter is a number as text
		// A number beyond float64 gives an error, and an infinity.
		if count, _ := strconv.ParseFloat(fmt.Sprint(value), 64); count > math.MaxInt32 && slices.Contains(counts, name) {
			return float64(math.MaxInt32)
		}
	}
	return value
}
