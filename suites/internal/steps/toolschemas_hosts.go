package steps

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// portabilitySteps look for what is legal in a tool, and refused by some host.
func (w *World) portabilitySteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "every tool name that the revision allows matches {text}", w.allowedNamesMatch)
	v.Add(scenario.Shared, "the name of every argument matches {text}", w.argumentNamesMatch)
	for _, step := range []struct {
		phrase, member, expected string
		check                    schemaCheck
	}{
		{`every array in an inputSchema has "items"`, inputSchema, `"items", which VS Code and OpenAI insist on`, inEveryNode(arrayWithoutItems)},
		{"no inputSchema has oneOf, anyOf or allOf at its root", inputSchema, "no combinator at the root, where Claude refuses one", rootCombinators},
		{`no "type" in an inputSchema is a list`, inputSchema, "one type, because Gemini refuses a list", inEveryNode(typeList)},
		{"no inputSchema has a $ref", inputSchema, "no $ref, because Gemini refuses it", inEveryNode(reference)},
		{"no enum in an inputSchema has the empty string", inputSchema, "no empty value, because Gemini refuses it", inEveryNode(emptyEnumValue)},
		{"no outputSchema declares draft-07", outputSchema, "2020-12, because Claude refuses draft-07", declaresDraft7},
	} {
		v.Add(scenario.Shared, step.phrase, func() error { return w.eachSchema(step.expected, step.check, step.member) })
	}
}

var recommendedToolName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

// allowedNamesMatch leaves the names that the revision itself speaks against to the rule for those.
func (w *World) allowedNamesMatch(pattern string) error {
	listed, err := w.entriesOf(protocol.MethodListTools)
	if err != nil {
		return err
	}
	allowed := *listed
	allowed.entries = slices.DeleteFunc(slices.Clone(listed.entries), func(e entry) bool {
		return w.Revision >= protocol.Rev20251125 && !recommendedToolName.MatchString(e.id)
	})
	if w.listing = &allowed; len(allowed.entries) == 0 {
		return scenario.Skip("no tool has a name that the revision allows")
	}
	return w.namesMatch(pattern)
}

func (w *World) argumentNamesMatch(pattern string) error {
	allowed, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	return w.eachSchema(fmt.Sprintf("names that match %s, for Claude, OpenAI and Cursor", pattern), func(s toolSchema) (flaws []schemas.Problem) {
		for _, name := range slices.Sorted(maps.Keys(s.source.Object("properties"))) {
			flaws = append(flaws, flawIf(!allowed.MatchString(name), problemAt(flaw.WrongFormat, jsonmatch.Member("$.properties", name), ""))...)
		}
		return flaws
	}, inputSchema)
}

func arrayWithoutItems(node *schemas.Node) []schemas.Problem {
	keywords := tree.Object(node.Keywords)
	isArray := keywords.Text("type") == "array" || slices.Contains(keywords.Array("type"), "array")
	return flawIf(isArray && !keywords.Has("items") && !keywords.Has("$ref"), schemas.Problem{Key: flaw.Missing.At(node.Path + ".items"), Text: node.Path + " is an array without it"})
}

func rootCombinators(s toolSchema) (flaws []schemas.Problem) {
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		flaws = append(flaws, flawIf(s.source.Has(keyword), problemAt(flaw.Unexpected, "$."+keyword, ""))...)
	}
	return flaws
}

func typeList(node *schemas.Node) []schemas.Problem {
	if types, isList := node.Keywords["type"].([]any); isList {
		return []schemas.Problem{problemAt(flaw.WrongType, node.Path+".type", " is "+tree.Show(types))}
	}
	return nil
}

func reference(node *schemas.Node) []schemas.Problem {
	_, isRef := node.Keywords["$ref"].(string)
	return flawIf(isRef, problemAt(flaw.Unexpected, node.Path+".$ref", ""))
}

func emptyEnumValue(node *schemas.Node) []schemas.Problem {
	at := slices.Index(tree.Object(node.Keywords).Array("enum"), "")
	return flawIf(at >= 0, problemAt(flaw.WrongValue, fmt.Sprintf("%s.enum[%d]", node.Path, at), ` is ""`))
}

func declaresDraft7(s toolSchema) []schemas.Problem {
	return flawIf(strings.Contains(s.source.Text("$schema"), "json-schema.org/draft-07/"), problemAt(flaw.WrongValue, "$.$schema", " is "+s.source.Describe("$schema")))
}
