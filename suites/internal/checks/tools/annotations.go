package tools

import (
	"math"
	"regexp"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

const headerAnnotation = "x-mcp-header"

func annotationSteps() []judge.Step {
	step := func(phrase, expected string, check schemaCheck) judge.Step {
		return judge.Step{Phrase: phrase, Kind: scenario.Check, Bind: scenario.Do(func(c *judge.Case) error { return eachAnnotatedSchema(c, expected, check) })}
	}
	return []judge.Step{
		step(`every x-mcp-header is a unique HTTP token, on a string, a safe integer or a boolean reached through "properties" alone`,
			"an x-mcp-header within its constraints", badAnnotations),
		step(`no x-mcp-header is on the format "password", or on a string named as a password, a secret, an API key or an access token`,
			"no x-mcp-header on a secret", inEveryNode(mirroredSecret)),
	}
}

func isAnnotated(node *schemas.Node) bool { return tree.Object(node.Keywords).Has(headerAnnotation) }

func eachAnnotatedSchema(c *judge.Case, expected string, check schemaCheck) error {
	annotated := false
	err := eachSchema(c, expected, func(schema grammar.Item) []schemas.Problem {
		if !slices.ContainsFunc(schemas.Walk(sourceOf(schema)), isAnnotated) {
			return nil
		}
		annotated = true
		return check(schema)
	}, inputSchema)
	if err != nil {
		return err
	}
	return scenario.Given(annotated, "no tool has an x-mcp-header")
}

func badAnnotations(schema grammar.Item) (flaws []schemas.Problem) {
	copied, err := tree.Parse([]byte(tree.Show(sourceOf(schema))))
	if err != nil {
		return nil
	}
	annotated := slices.DeleteFunc(schemas.Walk(tree.AsObject(copied)), func(node *schemas.Node) bool { return !isAnnotated(node) })
	for _, node := range annotated {
		flaws = append(flaws, unsafeIntegers(node)...)
	}
	return append(flaws, refusedAnnotations(copied, annotated)...)
}

// refusedAnnotations changes the schema. A client stops at the first annotation that it refuses, so this takes
// them all out, and puts them back one at a time.
func refusedAnnotations(schema any, annotated []*schemas.Node) (flaws []schemas.Problem) {
	refusal := func() error {
		_, err := protocol.HeaderParams([]byte(tree.Show(schema)))
		return err
	}
	first := refusal()
	if first == nil {
		return nil
	}
	values := make([]any, len(annotated))
	for i, node := range annotated {
		values[i] = node.Keywords[headerAnnotation]
		delete(node.Keywords, headerAnnotation)
	}
	for i, node := range annotated[:min(len(annotated), inventory.MaxSample)] {
		node.Keywords[headerAnnotation] = values[i]
		if err := refusal(); err != nil {
			flaws = append(flaws, schemas.Problem{Key: flaw.WrongValue.At(jsonmatch.Member(node.Path, headerAnnotation)), Text: "$: " + err.Error()})
			delete(node.Keywords, headerAnnotation)
		}
	}
	return append(flaws, flawIf(flaws == nil, problemAt(flaw.WrongValue, "$", ": "+first.Error()))...)
}

// listedValues returns the values of enum, and of some other keywords.
func listedValues(schema tree.Object, keywords ...string) []any {
	values := slices.Clone(schema.Array("enum"))
	for _, keyword := range keywords {
		values = append(values, schema.Get(keyword))
	}
	return values
}

// unsafeIntegers looks at the values that a schema asks for. Wide bounds are no flaw: they only allow such values.
func unsafeIntegers(node *schemas.Node) (flaws []schemas.Problem) {
	const maxSafe = 1<<53 - 1
	low, _ := node.Keywords["minimum"].(float64)
	high, _ := node.Keywords["maximum"].(float64)
	for _, value := range append(listedValues(node.Keywords, "const", "default"), max(low, 0), min(high, 0)) {
		if number, _ := value.(float64); math.Abs(number) > maxSafe {
			flaws = append(flaws, problemAt(flaw.WrongValue, node.Path, " asks for "+tree.Show(number)+", which is not a safe integer"))
		}
	}
	return flaws
}

// secretName matches the end of a path. It leaves out "token" and "key" alone, which are often harmless.
var secretName = regexp.MustCompile(`(?i)(password|passphrase|secret|(api|secret|private)[_-]?key|(access|api|auth|bearer|refresh)[_-]?token)$`)

func mirroredSecret(node *schemas.Node) []schemas.Problem {
	keywords := tree.Object(node.Keywords)
	secret := keywords.Text("format") == "password" || keywords.Text("type") == "string" && secretName.MatchString(node.Path)
	return flawIf(secret && isAnnotated(node), problemAt(flaw.Unexpected, node.Path, " has one"))
}
