package compat_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpconform/mcp-conform/suites/internal/compat"
)

var (
	pairs = flag.Int("pairs", 1000, "how many pairs of schemas the property is tried on")
	seed  = flag.Uint64("seed", 1, "the seed of those pairs")
)

type object = map[string]any

// maker draws schemas and values from one small world, so that a value often lies at a schema's edge.
type maker struct{ *rand.Rand }

func pick[T any](m maker, among ...T) T { return among[m.IntN(len(among))] }

var (
	someNames    = []string{"a", "b", "c", "x1"}
	someNumbers  = []any{-1.0, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 100.0}
	someTexts    = []any{"", "a", "b", "ab", "ba", "abc", "1", "12", "a1", "A", "x1", "a\n", "abcdef"}
	somePatterns = []any{"^a", "b$", "^[a-z]+$", "^[a-z0-9]*$", `\d`, "^(a|ab)$", "^.{2}$", "^(?:a|b)+$"}
	someTypes    = []any{"string", "integer", "number", "boolean", "null", "array", "object"}
)

func (m maker) some(among []any, most int) (chosen []any) {
	for _, i := range m.Perm(len(among))[:1+m.IntN(most)] {
		chosen = append(chosen, among[i])
	}
	return chosen
}

func (m maker) schema(depth int) object {
	s := object{}
	if kind := pick(m, someTypes...); m.IntN(6) > 0 {
		s["type"] = kind
		for range m.IntN(3) {
			m.addKeyword(s, kind.(string), depth)
		}
	}
	if m.IntN(3) == 0 || len(s) == 0 {
		m.addKeyword(s, "", depth)
	}
	return s
}

// addKeyword sets one for a type, or with "" one for any.
func (m maker) addKeyword(s object, kind string, depth int) {
	sub := func() any {
		if depth == 0 {
			return object{"type": pick(m, someTypes[:5]...)}
		}
		return m.schema(depth - 1)
	}
	// A reference comes only behind a member or an item, so that none goes round without taking a step.
	inner := func() any {
		if m.IntN(6) == 0 {
			return object{"$ref": pick(m, "#", "#/$defs/d")}
		}
		return sub()
	}
	count := func() any { return m.IntN(4) }
	number := func() any { return pick(m, someNumbers...) }
	list := func() any { return []any{sub(), sub(), sub()}[:1+m.IntN(3)] }
	members := func() any {
		all := object{}
		for range 1 + m.IntN(3) {
			all[pick(m, someNames...)] = inner()
		}
		return all
	}
	names := func() any { return m.some([]any{"a", "b", "c"}, 2) }
	rest := func() any { return pick(m, false, false, true, inner()) }
	numeric := map[string]func() any{
		"minimum": number, "maximum": number, "exclusiveMinimum": number, "exclusiveMaximum": number, "multipleOf": func() any { return pick(m, 0.5, 1, 2, 3) },
	}
	keywords := map[string]map[string]func() any{
		"string":  {"minLength": count, "maxLength": count, "pattern": func() any { return pick(m, somePatterns...) }, "enum": func() any { return m.some(someTexts, 4) }},
		"integer": numeric, "number": numeric,
		"array": {"items": inner, "prefixItems": list, "minItems": count, "maxItems": count, "uniqueItems": func() any { return true }, "contains": sub, "unevaluatedItems": sub},
		"object": {
			"properties": members, "required": names, "additionalProperties": rest, "unevaluatedProperties": rest, "minProperties": count, "maxProperties": count,
			"patternProperties": func() any { return object{pick(m, "^x", "^[ab]$", "1"): sub()} },
			"propertyNames":     func() any { return object{"pattern": pick(m, somePatterns...)} },
			"dependentRequired": func() any { return object{pick(m, someNames...): names()} },
		},
		"": {
			"anyOf": list, "oneOf": list, "allOf": list, "not": sub, "if": sub, "then": sub, "else": sub, "type": func() any { return m.some(someTypes, 3) },
			"const": func() any { return m.value(1) }, "enum": func() any { return m.some(slices.Concat(someNumbers, someTexts, []any{nil, true}), 5) },
		},
	}[kind]
	if keywords == nil {
		return
	}
	keyword := pick(m, slices.Sorted(maps.Keys(keywords))...)
	if kind == "object" && s["properties"] == nil {
		keyword = "properties"
	}
	s[keyword] = keywords[keyword]()
}

func (m maker) root() object {
	s := object{"type": "object", "$defs": object{"d": m.schema(1)}}
	for range 1 + m.IntN(3) {
		m.addKeyword(s, "object", 2)
	}
	return s
}

// subschemasOf leaves out references, which stay as they are.
func subschemasOf(s object) []object {
	all := []object{s}
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		children, _ := s[keyword].([]any)
		if child, ok := s[keyword].(object); ok && slices.Contains([]string{"properties", "patternProperties", "$defs"}, keyword) {
			for _, name := range slices.Sorted(maps.Keys(child)) {
				children = append(children, child[name])
			}
		} else if ok {
			children = []any{child}
		}
		for _, child := range children {
			if sub, ok := child.(object); ok && sub["$ref"] == nil && !slices.Contains([]string{"const", "enum", "dependentRequired"}, keyword) {
				all = append(all, subschemasOf(sub)...)
			}
		}
	}
	return all
}

// mutate adds, changes or removes a keyword somewhere.
func (m maker) mutate(root object) {
	s := pick(m, subschemasOf(root)...)
	kind, _ := s["type"].(string)
	keywords := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(keyword string) bool { return keyword == "$defs" || keyword == "type" && s["$defs"] != nil })
	switch {
	case m.IntN(3) == 0 && len(keywords) > 0:
		delete(s, pick(m, keywords...))
	case s["$defs"] != nil:
		m.addKeyword(s, "object", 1)
	default:
		m.addKeyword(s, pick(m, kind, kind, ""), 1)
	}
}

func (m maker) value(depth int) any {
	switch kind := m.IntN(7); {
	case kind < 2:
		return pick(m, someNumbers...)
	case kind < 4:
		return pick(m, someTexts...)
	case kind == 4 || depth == 0:
		return pick[any](m, nil, true, false)
	case kind == 5:
		items := []any{}
		for range m.IntN(4) {
			items = append(items, m.value(depth-1))
		}
		return items
	}
	return m.members(depth - 1)
}

func (m maker) members(depth int) object {
	all := object{}
	for range m.IntN(4) {
		all[pick(m, "a", "a", "b", "b", "c", "x1", "other")] = m.value(depth)
	}
	return all
}

func encode(value any) string {
	text, err := json.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func decode(text string) any {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	Expect(err).NotTo(HaveOccurred())
	return value
}

// oracle is the validator, set up here and not by the code under test.
func oracle(text string) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	Expect(compiler.AddResource("mem:///schema", decode(text))).To(Succeed())
	schema, err := compiler.Compile("mem:///schema")
	Expect(err).NotTo(HaveOccurred(), text)
	return schema
}

var _ = It("gives only real witnesses, and calls nothing compatible that a value refutes", func() {
	const samples = 200
	counts := map[string]int{}
	for i := range *pairs {
		m := maker{rand.New(rand.NewPCG(*seed, uint64(i)))}
		first := m.root()
		var second object
		Expect(json.Unmarshal([]byte(encode(first)), &second)).To(Succeed())
		for range 1 + m.IntN(2) {
			m.mutate(second)
		}
		before, after, direction := encode(first), encode(second), pick(m, compat.Input, compat.Output)
		inner, outer := oracle(before), oracle(after)
		if direction == compat.Output {
			inner, outer = outer, inner
		}
		changes := compare(before, after, direction)
		about := fmt.Sprintf("pair %d, direction %d\n%s\n%s\n%s", i, direction, before, after, strings.Join(lines(changes), "\n"))
		verdict := compat.Compatible
		for _, c := range changes {
			if verdict = min(verdict, c.Effect); c.Witness != "" {
				counts["witnesses"]++
				Expect(inner.Validate(decode(c.Witness))).To(Succeed(), about)
				Expect(outer.Validate(decode(c.Witness))).NotTo(Succeed(), about)
			}
		}
		if counts[effects[verdict]]++; verdict != compat.Compatible {
			continue
		}
		for range samples {
			value := m.members(2)
			if inner.Validate(value) != nil {
				continue
			}
			if counts["valid samples"]++; outer.Validate(value) != nil {
				Expect(restsOnUndeclaredMember(value, inner, outer)).To(BeTrue(), "%s\nrefuted by %s", about, encode(value))
				counts["samples with an undeclared member"]++
			}
		}
	}
	AddReportEntry("counts", counts)
	// A comparison that decides nothing would hold too.
	Expect(counts["FAIL"]).To(BeNumerically(">", *pairs/5))
	Expect(counts["ok"]).To(BeNumerically(">", *pairs/5))
	Expect(counts["witnesses"]).To(BeNumerically(">", counts["FAIL"]*3/4))
	Expect(counts["valid samples"]).To(BeNumerically(">", 10*counts["ok"]))
})

// restsOnUndeclaredMember holds if the outer schema refuses a value only under the names of its "properties", which the
// inner does not have at that place. Nobody is taken to send those: otherwise each new optional argument would be a break.
func restsOnUndeclaredMember(value any, inner, outer *jsonschema.Schema) bool {
	return outer.Validate(declaredPart(value, []*jsonschema.Schema{inner}, []*jsonschema.Schema{outer})) == nil
}

func declaredPart(value any, inner, outer []*jsonschema.Schema) any {
	inner, outer = reachable(inner), reachable(outer)
	switch value := value.(type) {
	case object:
		kept := object{}
		for name, member := range value {
			named := func(s *jsonschema.Schema) bool { return s.Properties[name] != nil }
			if !slices.ContainsFunc(outer, named) || slices.ContainsFunc(inner, func(s *jsonschema.Schema) bool { return named(s) || slices.Contains(s.Required, name) }) {
				kept[name] = declaredPart(member, under(inner, name), under(outer, name))
			}
		}
		return kept
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, declaredPart(item, under(inner, ""), under(outer, "")))
		}
		return items
	}
	return value
}

func reachable(queue []*jsonschema.Schema) (all []*jsonschema.Schema) {
	for ; len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; s != nil && !slices.Contains(all, s) {
			all, queue = append(all, s), slices.Concat(queue, []*jsonschema.Schema{s.Ref}, s.AllOf, s.AnyOf, s.OneOf)
		}
	}
	return all
}

// under returns the schemas of a member, or with "" those of the items.
func under(schemas []*jsonschema.Schema, name string) (all []*jsonschema.Schema) {
	for _, s := range schemas {
		additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
		switch {
		case name == "":
			all = append(append(all, s.PrefixItems...), s.Items2020)
		case s.Properties[name] != nil:
			all = append(all, s.Properties[name])
		default:
			all = append(slices.AppendSeq(all, maps.Values(s.PatternProperties)), additional, s.UnevaluatedProperties)
		}
	}
	return all
}
