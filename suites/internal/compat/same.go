package compat

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
)

// same reports whether two schemas are written alike, apart from annotations and the names of definitions.
func same(a, b *part) bool { return likeness{}.holds(a, b) }

// likeness holds the pairs that have been met, which a recursive schema meets again.
type likeness map[[2]*part]bool

func (l likeness) holds(a, b *part) bool {
	if a == b || l[[2]*part{a, b}] {
		return true
	}
	l[[2]*part{a, b}] = true
	return reflect.DeepEqual(plainKeywords(a), plainKeywords(b)) && maps.EqualFunc(subschemas(a), subschemas(b), l.holds)
}

// hasOwnKeywords is false for a part that only names a type, and refers to others or chooses among them.
func hasOwnKeywords(p *part) bool {
	own := *p
	own.Types, own.Ref, own.AllOf, own.AnyOf, own.OneOf = nil, nil, nil, nil, nil
	return !same(&own, &part{})
}

// plainKeywords are those that hold no schema.
func plainKeywords(p *part) []any {
	var pattern, format string
	var values []any
	if p.Pattern != nil {
		pattern = p.Pattern.String()
	}
	if p.Format != nil {
		format = p.Format.Name
	}
	if p.Enum != nil {
		values = append([]any{}, p.Enum.Values...)
	}
	return []any{
		p.Bool != nil && !*p.Bool, p.Types, values, p.Const, pattern, format, p.MinLength, p.MaxLength,
		p.Minimum, p.Maximum, p.ExclusiveMinimum, p.ExclusiveMaximum, p.MultipleOf,
		p.MinItems, p.MaxItems, p.UniqueItems, p.MinContains, p.MaxContains,
		p.MinProperties, p.MaxProperties, slices.Sorted(slices.Values(p.Required)), dependentNames(p),
		p.AdditionalProperties == any(true), p.AdditionalItems == any(true), // they leave nothing unevaluated
	}
}

// subschemas returns all that a part applies, under names that are the same in each dialect.
func subschemas(p *part) map[string]*part {
	prefix, rest := itemsOf(p)
	all := map[string]*part{
		"$ref": p.Ref, "not": p.Not, "if": p.If, "then": p.Then, "else": p.Else, "contains": p.Contains, "items": rest, "propertyNames": p.PropertyNames,
		"additionalProperties": asPart(p.AdditionalProperties), "unevaluatedProperties": p.UnevaluatedProperties, "unevaluatedItems": p.UnevaluatedItems,
	}
	maps.DeleteFunc(all, func(_ string, sub *part) bool { return sub == nil })
	for keyword, list := range map[string]allOf{"allOf": p.AllOf, "anyOf": p.AnyOf, "oneOf": p.OneOf, "prefixItems": prefix} {
		for i, sub := range list {
			all[keyword+"/"+strconv.Itoa(i)] = sub
		}
	}
	for name, sub := range p.Properties {
		all["properties/"+name] = sub
	}
	for pattern, sub := range p.PatternProperties {
		all["patternProperties/"+pattern.String()] = sub
	}
	for name, sub := range dependentSchemas(p) {
		all["dependentSchemas/"+name] = sub
	}
	return all
}

// itemsOf returns the schemas of an array's first items, and that of the others.
func itemsOf(p *part) (prefix allOf, rest *part) {
	switch items := p.Items.(type) {
	case *part:
		return nil, items
	case []*part:
		return items, asPart(p.AdditionalItems)
	}
	return p.PrefixItems, p.Items2020
}

func dependentNames(p *part) map[string][]string {
	all := map[string][]string{}
	maps.Copy(all, p.DependentRequired)
	for name, dependency := range p.Dependencies {
		if names, ok := dependency.([]string); ok {
			all[name] = slices.Concat(all[name], names)
		}
	}
	return all
}

func dependentSchemas(p *part) map[string]*part {
	all := map[string]*part{}
	maps.Copy(all, p.DependentSchemas)
	for name, dependency := range p.Dependencies {
		if sub, ok := dependency.(*part); ok {
			all[name] = sub
		}
	}
	return all
}
