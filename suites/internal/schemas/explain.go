package schemas

import (
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpconform/mcp-conform/suites/internal/tree"
)

const maxProblems = 5

// explain words why a value failed.
func explain(failure *jsonschema.ValidationError, root any) []string {
	return word(causes(failure), root, nil)
}

// explainRefusal words why the metaschema refused the part of the schema at a location. It leaves out
// what the library demands and the dialect does not.
func (s *Schema) explainRefusal(location string, failure *jsonschema.ValidationError) []string {
	var prefix []string
	if parsed, err := url.Parse(location); err == nil {
		prefix = pointerSteps(parsed.Fragment)
	}
	return word(slices.DeleteFunc(causes(failure), func(cause *jsonschema.ValidationError) bool {
		switch cause.ErrorKind.(type) {
		case *kind.Format:
			return true
		case *kind.MinItems, *kind.UniqueItems: // a SHOULD since draft-06
			return strings.HasSuffix(cause.SchemaURL, "/properties/enum") && !strings.Contains(cause.SchemaURL, "draft-04")
		}
		return false
	}), s.source, prefix)
}

func word(failures []*jsonschema.ValidationError, root any, prefix []string) (problems []string) {
	for _, failure := range failures {
		path, value, _ := locate(root, slices.Concat(prefix, failure.InstanceLocation))
		if _, ok := failure.ErrorKind.(*kind.PropertyNames); ok {
			path = "$" // the library goes on to overwrite the location that it gives for these
		}
		problems = append(problems, path+" "+complaint(failure.ErrorKind, value))
	}
	slices.Sort(problems)
	if problems = slices.Compact(problems); len(problems) > maxProblems {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more", len(problems)-maxProblems))
	}
	return problems
}

// causes returns the failures that say something, without the ones that only group them.
func causes(failure *jsonschema.ValidationError) (found []*jsonschema.ValidationError) {
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = append(found, causes(cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		found = closestAlternative(failure)
	}
	if found == nil {
		return []*jsonschema.ValidationError{failure}
	}
	return found
}

// closestAlternative returns the failures of the only alternative that is meant for the value's type.
func closestAlternative(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	var meant [][]*jsonschema.ValidationError
	var types kind.Type
	for _, alternative := range failure.Causes {
		found := causes(alternative)
		if wrong, ok := found[0].ErrorKind.(*kind.Type); ok && len(found[0].InstanceLocation) == len(failure.InstanceLocation) {
			types.Want = append(types.Want, wrong.Want...)
		} else {
			meant = append(meant, found)
		}
	}
	switch {
	case len(meant) == 1:
		return meant[0]
	case meant == nil && types.Want != nil:
		return []*jsonschema.ValidationError{{InstanceLocation: failure.InstanceLocation, ErrorKind: &types}}
	}
	return nil
}

func hasCycle(failure *jsonschema.ValidationError) bool {
	_, cycle := failure.ErrorKind.(*kind.RefCycle)
	return cycle || slices.ContainsFunc(failure.Causes, hasCycle)
}

func complaint(failure jsonschema.ErrorKind, value any) string {
	is := "is " + describe(value)
	switch k := failure.(type) {
	case *kind.Type:
		return is + ", not of type " + strings.Join(slices.Compact(slices.Sorted(slices.Values(k.Want))), " or ")
	case *kind.Enum:
		return is + ", not one of " + tree.Show(k.Want)
	case *kind.Const:
		return is + ", not " + tree.Show(k.Want)
	case *kind.Required:
		return "lacks the required " + quoteAll(k.Missing)
	case *kind.AdditionalProperties:
		return "has " + quoteAll(k.Properties) + ", which additionalProperties forbids"
	case *kind.PropertyNames:
		return fmt.Sprintf("holds the key %q, which propertyNames forbids", k.Property)
	case *kind.FalseSchema:
		return "is not allowed"
	case *kind.Pattern:
		return is + ", which does not match " + k.Want
	case *kind.Minimum:
		return is + ", below the minimum of " + tree.Show(toFloat(k.Want))
	case *kind.Maximum:
		return is + ", above the maximum of " + tree.Show(toFloat(k.Want))
	case *kind.UniqueItems:
		return "has the same item twice"
	case *kind.Not:
		return is + `, which "not" forbids`
	case *kind.AnyOf:
		return is + ", which matches no alternative of anyOf"
	case *kind.OneOf:
		return is + ", which does not match exactly one alternative of oneOf"
	}
	return is + ", which breaks " + strings.Join(failure.KeywordPath(), " of ")
}

func describe(value any) string {
	switch value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "an array"
	}
	return tree.Show(value)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	slices.Sort(quoted)
	return strings.Join(quoted, ", ")
}

func toFloat(number *big.Rat) float64 {
	nearest, _ := number.Float64()
	return nearest
}
