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

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/tree"
)

// MaxProblems is how many problems of one value or schema are reported.
const MaxProblems = 1000

// Problem is one way in which a value breaks a schema.
type Problem struct {
	// Key has no subject, and its path starts at the value.
	Key flaw.Key
	// Text is a sentence that starts with a JSON path, whose root is "$".
	Text string
}

func (p Problem) String() string { return p.Text }

// explain words why a value failed. A member that the schema does not name is data, and stays out of the keys.
func (s *Schema) explain(failure *jsonschema.ValidationError, root any) []Problem {
	if s.names == nil {
		s.names = map[string]bool{}
		for _, node := range Walk(s.source) {
			for name := range tree.Object(node.Keywords).Object("properties") {
				s.names[name] = true
			}
		}
	}
	certain := slices.DeleteFunc(causes(failure), func(cause *jsonschema.ValidationError) bool { return hangsOnLostDigits(cause, root) })
	return word(certain, root, nil, func(name string) bool { return s.names[name] })
}

// explainRefusal words why the metaschema refused the part of the schema at a location. It leaves out
// what the library demands and the dialect does not.
func (s *Schema) explainRefusal(location string, failure *jsonschema.ValidationError) []Problem {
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
	}), s.source, prefix, func(string) bool { return true })
}

// word returns one problem for each key. shown says which names of members a key may have.
func word(failures []*jsonschema.ValidationError, root any, prefix []string, shown func(string) bool) (problems []Problem) {
	for _, failure := range failures {
		steps := slices.Concat(prefix, failure.InstanceLocation)
		path, value, _ := locate(root, steps)
		at := keyPath(root, steps, shown)
		add := func(key flaw.Key, text string) { problems = append(problems, Problem{key, path + " " + text}) }
		switch k := failure.ErrorKind.(type) {
		case *kind.Required:
			for _, name := range k.Missing {
				add(flaw.Missing.At(jsonmatch.Member(at, name)), "lacks the required "+strconv.Quote(name))
			}
		case *kind.AdditionalProperties:
			for _, name := range k.Properties {
				add(flaw.Unexpected.Of(flaw.Digest(name)).At(at+".*"), fmt.Sprintf("has %q, which additionalProperties forbids", name))
			}
		case *kind.PropertyNames:
			path = "$" // the library goes on to overwrite the location that it gives for these
			add(flaw.WrongValue.Of("propertyNames").At(path), complaint(k, value))
		case *kind.Type:
			add(flaw.WrongType.At(at), complaint(k, value))
		case *kind.FalseSchema:
			add(flaw.Unexpected.At(at), complaint(k, value))
		default:
			add(flaw.WrongValue.Of(strings.Join(k.KeywordPath(), "/")).At(at), complaint(k, value))
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Text, b.Text) })
	seen := map[flaw.Key]bool{}
	return slices.DeleteFunc(problems, func(p Problem) bool {
		drop := seen[p.Key] || len(seen) == MaxProblems
		if !drop {
			seen[p.Key] = true
		}
		return drop
	})
}

func keyPath(value any, steps []string, shown func(string) bool) string {
	path := "$"
	for _, step := range steps {
		switch _, isArray := value.([]any); {
		case isArray:
			path += "[*]"
		case shown(step):
			path = jsonmatch.Member(path, step)
		default:
			path += ".*"
		}
		_, value, _ = locate(value, []string{step})
	}
	return path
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
	const most = 60 // a long text may hold anything, and its start shows what kind it is
	switch value := value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "an array"
	case string:
		return tree.Show(plaintext.Start(value, most))
	}
	return tree.Show(value)
}

func toFloat(number *big.Rat) float64 {
	nearest, _ := number.Float64()
	return nearest
}
