package schemas

import (
	"maps"
	"math"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// counts are the keywords that the library reads into an int, which wraps round.
var counts = []string{"minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties"}

// withCountsInRange returns the schema with a count that no value can reach, such as the largest
// number of its author's language, lowered to one that an int holds.
func withCountsInRange(schema map[string]any) map[string]any {
	tooLarge := func(node *Node) (keywords []string) {
		for _, keyword := range counts {
			if count, _ := node.Keywords[keyword].(float64); count > math.MaxInt32 {
				keywords = append(keywords, keyword)
			}
		}
		return keywords
	}
	if !slices.ContainsFunc(Walk(schema), func(node *Node) bool { return tooLarge(node) != nil }) {
		return schema
	}
	lowered := clone(schema).(map[string]any)
	for _, node := range Walk(lowered) {
		for _, keyword := range tooLarge(node) {
			node.Keywords[keyword] = float64(math.MaxInt32)
		}
	}
	return lowered
}

func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := maps.Clone(value)
		for name, member := range copied {
			copied[name] = clone(member)
		}
		return copied
	case []any:
		copied := slices.Clone(value)
		for i, item := range copied {
			copied[i] = clone(item)
		}
		return copied
	}
	return value
}

// hangsOnLostDigits reports whether a part of root has failed for what may be only the rounding to float64.
func hangsOnLostDigits(failure *jsonschema.ValidationError, root any) bool {
	_, value, _ := locate(root, failure.InstanceLocation)
	switch k := failure.ErrorKind.(type) {
	case *kind.UniqueItems:
		items, _ := value.([]any)
		return k.Duplicates[0] < len(items) && mayBeRounded(items[k.Duplicates[0]])
	case *kind.ExclusiveMinimum:
		return mayBeRounded(value) && k.Got.Cmp(k.Want) == 0
	case *kind.ExclusiveMaximum:
		return mayBeRounded(value) && k.Got.Cmp(k.Want) == 0
	case *kind.MultipleOf:
		return mayBeRounded(value)
	}
	return false
}

func mayBeRounded(value any) bool {
	number, _ := value.(float64)
	return math.Abs(number) >= 1<<53
}
