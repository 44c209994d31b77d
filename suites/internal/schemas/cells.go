package schemas

import (
	"maps"
	"slices"
	"strings"
)

// Property is what the schema of an object says about one of its members.
type Property struct {
	// Declared is set if the schema names the member, and Text if it may be a string.
	Declared, Text bool
}

// PropertyOf looks a member up in the schema of an object, through local references and combinations.
func PropertyOf(schema map[string]any, name string) (property Property) {
	for _, object := range alternatives(schema, schema) {
		properties, _ := object["properties"].(map[string]any)
		_, named := properties[name]
		property.Declared = property.Declared || named
		member, _ := properties[name].(map[string]any)
		property.Text = property.Text || slices.ContainsFunc(alternatives(schema, member), allowsText)
	}
	return property
}

// PropertyNames returns the members that the schema of an object names. It returns none if the
// schema provides for others too.
func PropertyNames(schema map[string]any) (names []string) {
	for _, object := range alternatives(schema, schema) {
		if others := object["additionalProperties"]; others != nil && others != any(false) || object["patternProperties"] != nil {
			return nil
		}
		properties, _ := object["properties"].(map[string]any)
		names = slices.AppendSeq(names, maps.Keys(properties))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func allowsText(schema map[string]any) bool {
	types, _ := schema["type"].([]any)
	values, _ := schema["enum"].([]any)
	isText := func(value any) bool { _, ok := value.(string); return ok }
	return schema["type"] == any("string") || slices.Contains(types, any("string")) || isText(schema["const"]) || slices.ContainsFunc(values, isText)
}

// alternatives returns schema, and the schemas that it refers to or combines.
func alternatives(root, schema map[string]any) []map[string]any {
	const most = 100 // references may form a cycle
	found := []map[string]any{schema}
	for i := 0; i < len(found) && i < most; i++ {
		var next []any
		if ref, _ := found[i]["$ref"].(string); strings.HasPrefix(ref, "#/") {
			_, target, _ := locate(root, pointerSteps(ref[1:]))
			next = append(next, target)
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			members, _ := found[i][keyword].([]any)
			next = append(next, members...)
		}
		for _, member := range next {
			if object, ok := member.(map[string]any); ok {
				found = append(found, object)
			}
		}
	}
	return found
}
