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

const (
	inputSchema  = "inputSchema"
	outputSchema = "outputSchema"
)

func (w *World) toolSchemaSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Shared, "every {string} is valid in its dialect", w.schemasAreValid)
	v.Add(scenario.Shared, "every local $ref in a tool's schemas resolves", func() error {
		return w.eachSchema("a $ref to a part of the schema", danglingRefs, inputSchema, outputSchema)
	})
	v.Add(scenario.Shared, "no $ref in a tool's schemas leads to another document", func() error {
		return w.eachSchema("no $ref to another document", externalRefs, inputSchema, outputSchema)
	})
	v.Add(scenario.Shared, "every $schema of a tool is the URI of draft-04 or of a later dialect", func() error {
		return w.eachSchema("a published dialect", unknownDialect, inputSchema, outputSchema)
	})
	v.Add(scenario.Shared, "every pattern in a tool's schemas is an ECMAScript regular expression", func() error {
		return w.eachSchema("an ECMAScript regular expression", inEveryNode(badPatterns), inputSchema, outputSchema)
	})
	w.toolHeaderSteps(v)
	w.portabilitySteps(v)
}

// toolSchema is the inputSchema or the outputSchema of a listed tool.
type toolSchema struct {
	*schemas.Schema
	tool   entry
	member string
	source tree.Object
}

// schemaCheck returns the flaws of a schema.
type schemaCheck func(toolSchema) []schemas.Problem

func inEveryNode(check func(*schemas.Node) []schemas.Problem) schemaCheck {
	return func(s toolSchema) (flaws []schemas.Problem) {
		for _, node := range schemas.Walk(s.source) {
			flaws = append(flaws, check(node)...)
		}
		return flaws
	}
}

// toolSchemas returns the schemas that tools have in some members. The shape of the list has a
// rule of its own, so what is no object is left out.
func (w *World) toolSchemas(members ...string) ([]toolSchema, error) {
	listed, err := w.entriesOf(protocol.MethodListTools)
	if err != nil {
		return nil, err
	}
	var all []toolSchema
	for _, member := range members {
		found, _ := once(w.Exam, "tool schemas in "+member, func() (found []toolSchema, _ error) {
			for _, e := range listed.entries {
				if source := e.Object.Object(member); source != nil {
					found = append(found, toolSchema{schemas.Compile(source, w.Revision), e, member, source})
				}
			}
			return found, nil
		})
		if member != outputSchema || w.Revision >= protocol.Rev20250618 {
			all = append(all, found...)
		}
	}
	if all == nil {
		return nil, scenario.Skip("no tool has an %s", members[0])
	}
	return all, nil
}

// eachSchema makes a finding of each flaw that check finds in the schemas of a tool.
func (w *World) eachSchema(expected string, check schemaCheck, members ...string) error {
	all, err := w.toolSchemas(members...)
	if err != nil {
		return err
	}
	var t tally
	for _, s := range all {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		flaws := check(s)
		for _, f := range flaws[:min(len(flaws), schemas.MaxProblems)] {
			t.add(s.tool.page.Exchange, under("$."+s.member, f).In(s.tool.subject), expected, s.member+strings.TrimPrefix(f.Text, "$"))
		}
	}
	listed, _ := w.list(protocol.MethodListTools) // the schemas came from it
	w.judgeList(listed)
	return w.conclude(t, "")
}

func (w *World) schemasAreValid(member string) error {
	seen, unjudged := 0, 0
	err := w.eachSchema("valid JSON Schema", func(s toolSchema) []schemas.Problem {
		problems, judged := s.Problems()
		if seen++; !judged {
			unjudged++
			w.miss(s.tool.subject)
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
	w.addRemark(remark)
	return err
}

func danglingRefs(s toolSchema) (flaws []schemas.Problem) {
	dangling, _ := s.Unresolved()
	for _, ref := range dangling {
		flaws = append(flaws, problemAt(flaw.WrongValue, ref.Path, fmt.Sprintf(" is %q, which leads to nothing", ref.Target)))
	}
	return flaws
}

// metaschemaURL matches the documents that validators have built in.
var metaschemaURL = regexp.MustCompile(`^https?://json-schema\.org/draft`)

func externalRefs(s toolSchema) (flaws []schemas.Problem) {
	_, external := s.Unresolved()
	for _, ref := range external {
		if !metaschemaURL.MatchString(ref.Target) {
			flaws = append(flaws, problemAt(flaw.WrongValue, ref.Path, fmt.Sprintf(" is %q", ref.Target)))
		}
	}
	return flaws
}

func unknownDialect(s toolSchema) []schemas.Problem {
	return flawIf(!schemas.KnownDialect(s.source), problemAt(flaw.WrongValue, "$.$schema", " is "+s.source.Describe("$schema")))
}

func badPatterns(node *schemas.Node) (flaws []schemas.Problem) {
	keywords := tree.Object(node.Keywords)
	if pattern := keywords.Text("pattern"); pattern != "" && schemas.BadPattern(pattern) {
		flaws = append(flaws, problemAt(flaw.WrongFormat, node.Path+".pattern", fmt.Sprintf(" is %q", pattern)))
	}
	for _, pattern := range slices.Sorted(maps.Keys(keywords.Object("patternProperties"))) {
		if schemas.BadPattern(pattern) {
			flaws = append(flaws, schemas.Problem{
				Key:  flaw.WrongFormat.At(jsonmatch.Member(node.Path+".patternProperties", pattern)),
				Text: fmt.Sprintf("%s.patternProperties has the key %q", node.Path, pattern),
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
