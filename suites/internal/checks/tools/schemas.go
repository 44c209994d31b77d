package tools

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func schemaSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "every {string} is valid in its dialect", Help: `Each tool's "inputSchema" or "outputSchema" is JSON Schema.`, Kind: scenario.Check,
			Bind: func(w *scenario.Written) (func(*judge.Case) error, error) {
				member := w.Args[0]
				if member != inputSchema && member != outputSchema {
					return nil, fmt.Errorf("%q is neither %q nor %q", member, inputSchema, outputSchema)
				}
				return func(c *judge.Case) error { return schemasAreValid(c, member) }, nil
			},
		},
		{
			Phrase: `every "pattern" and every key of "patternProperties" in a tool schema is an ECMAScript regular expression`, Kind: scenario.Check,
			Bind: scenario.Do(func(c *judge.Case) error {
				return eachSchema(c, "an ECMAScript regular expression", inEveryNode(badPatterns), inputSchema, outputSchema)
			}),
		},
	}
}

// schemaCheck returns the flaws of a tool's inputSchema or outputSchema.
type schemaCheck func(schema grammar.Item) []schemas.Problem

func inEveryNode(check func(*schemas.Node) []schemas.Problem) schemaCheck {
	return func(schema grammar.Item) (flaws []schemas.Problem) {
		for _, node := range schemas.Walk(sourceOf(schema)) {
			flaws = append(flaws, check(node)...)
		}
		return flaws
	}
}

// eachSchema makes a finding of each flaw that check finds in the schemas of a tool.
func eachSchema(c *judge.Case, expected string, check schemaCheck, members ...string) error {
	selection, err := selectSchemas(c, members...)
	if err != nil || selection.IsEmpty() {
		return cmp.Or[error](err, scenario.SkippedError(selection.None))
	}
	var t judge.Tally
	for schema := range selection.Items {
		if err := c.Ctx.Err(); err != nil {
			return err
		}
		flaws := check(schema)
		for _, f := range flaws[:min(len(flaws), schemas.MaxProblems)] {
			got := strings.TrimPrefix(schema.Path, "$.") + strings.TrimPrefix(f.Text, "$")
			t.Add(schema.Evidence, judge.Under(schema.Path, f.Key).In(schema.Place.Subject), expected, got)
		}
	}
	c.JudgeList(selection.List)
	return c.Conclude(t, "")
}

func schemasAreValid(c *judge.Case, member string) error {
	seen, unjudged := 0, 0
	err := eachSchema(c, "valid JSON Schema", func(schema grammar.Item) []schemas.Problem {
		problems, judged := schemas.Compile(sourceOf(schema), c.Revision).Problems()
		if seen++; !judged {
			unjudged++
			c.Miss(schema.Place.Subject)
		}
		return problems
	}, member)
	if unjudged == 0 {
		return err
	}
	remark := fmt.Sprintf("%d of %d schemas are too large to check, or in an unknown dialect", unjudged, seen)
	if unjudged == seen {
		return scenario.SkippedError(remark)
	}
	c.Remark(remark)
	return err
}

func badPatterns(node *schemas.Node) (flaws []schemas.Problem) {
	keywords := tree.Object(node.Keywords)
	pattern := keywords.Text("pattern")
	if fault := schemas.PatternFault(pattern); fault != "" {
		flaws = append(flaws, problemAt(flaw.WrongFormat, node.Path+".pattern", fmt.Sprintf(" is %q: %s", pattern, fault)))
	}
	for _, pattern := range slices.Sorted(maps.Keys(keywords.Object("patternProperties"))) {
		if fault := schemas.PatternFault(pattern); fault != "" {
			flaws = append(flaws, schemas.Problem{
				Key:  flaw.WrongFormat.At(jsonmatch.Member(node.Path+".patternProperties", pattern)),
				Text: fmt.Sprintf("%s.patternProperties has the key %q: %s", node.Path, pattern, fault),
			})
		}
	}
	return flaws
}

// problemAt returns a problem whose text is its path, and then the predicate.
func problemAt(key flaw.Key, path, predicate string) schemas.Problem {
	return schemas.Problem{Key: key.At(path), Text: path + predicate}
}

func flawIf(flawed bool, problem schemas.Problem) []schemas.Problem {
	if flawed {
		return []schemas.Problem{problem}
	}
	return nil
}
