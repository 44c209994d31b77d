package schemas

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// Node is a schema object within a schema.
type Node struct {
	Path     string
	Keywords map[string]any
	// Parent is nil at the root. Under is the keyword of Parent that holds this node.
	Parent *Node
	Under  string
}

// Walk returns a schema and its subschemas, parents first and always in the same order. It goes by keyword,
// so it takes neither a map of properties nor data, such as a default, for a schema. It follows no $ref.
func Walk(schema map[string]any) []*Node {
	var nodes []*Node
	var visit func(value any, path string, parent *Node, under string, depth int)
	visit = func(value any, path string, parent *Node, under string, depth int) {
		if depth > maxDepth {
			return
		}
		list, _ := value.([]any)
		for i, item := range list {
			visit(item, jsonmatch.Item(path, i), parent, under, depth+1)
		}
		keywords, ok := value.(map[string]any)
		if !ok {
			return
		}
		node := &Node{path, keywords, parent, under}
		nodes = append(nodes, node)
		for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
			switch keyword {
			case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
				named, _ := keywords[keyword].(map[string]any)
				for _, name := range slices.Sorted(maps.Keys(named)) {
					visit(named[name], jsonmatch.Member(jsonmatch.Member(path, keyword), name), node, keyword, depth+1)
				}
			case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "allOf", "anyOf", "oneOf", "not",
				"if", "then", "else", "additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema":
				visit(keywords[keyword], jsonmatch.Member(path, keyword), node, keyword, depth+1)
			}
		}
	}
	visit(schema, "$", nil, "", 0)
	return nodes
}

// locate follows the steps of a JSON pointer.
func locate(value any, steps []string) (path string, _ any, found bool) {
	path = "$"
	for _, step := range steps {
		if items, ok := value.([]any); ok {
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(items) {
				return path, nil, false
			}
			path, value = jsonmatch.Item(path, i), items[i]
			continue
		}
		members, _ := value.(map[string]any)
		if value, found = members[step]; !found {
			return path, nil, false
		}
		path = jsonmatch.Member(path, step)
	}
	return path, value, true
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func pointerSteps(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = pointerEscapes.Replace(step)
	}
	return steps
}

var knownDialect = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)

// hasKnownDialect reports whether a schema names no dialect, or a published one from draft-04 on.
func hasKnownDialect(schema map[string]any) bool {
	dialect, named := schema["$schema"].(string)
	return !named || knownDialect.MatchString(dialect)
}
