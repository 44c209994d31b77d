package steps

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
	"github.com/mcpconform/mcp-conform/suites/internal/tree"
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

// schemaCheck returns the flaws of a schema. Each starts with its JSON path.
type schemaCheck func(toolSchema) []string

func inEveryNode(check func(*schemas.Node) []string) schemaCheck {
	return func(s toolSchema) (flaws []string) {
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

// eachSchema makes one finding for each tool in whose schemas check finds flaws.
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
		if flaws := check(s); len(flaws) > 0 {
			t.add(s.tool.page.Exchange, s.tool.subject, expected, listFlaws(s.member, flaws))
		}
	}
	return w.conclude(t, "")
}

// listFlaws joins the first few flaws, with the member's name for the root of their paths.
func listFlaws(member string, flaws []string) string {
	const maxListed = 6
	var listed []string
	for i, flaw := range flaws {
		if i == maxListed {
			listed = append(listed, fmt.Sprintf("and %d more", len(flaws)-i))
			break
		}
		if rest, hasPath := strings.CutPrefix(flaw, "$"); hasPath {
			flaw = member + rest
		}
		listed = append(listed, flaw)
	}
	return strings.Join(listed, "; ")
}

func (w *World) schemasAreValid(member string) error {
	seen, unjudged := 0, 0
	err := w.eachSchema("valid JSON Schema", func(s toolSchema) []string {
		problems, judged := s.Problems()
		if seen++; !judged {
			unjudged++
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

func danglingRefs(s toolSchema) (flaws []string) {
	dangling, _ := s.Unresolved()
	for _, ref := range dangling {
		flaws = append(flaws, fmt.Sprintf("%s is %q, which leads to nothing", ref.Path, ref.Target))
	}
	return flaws
}

// metaschemaURL matches the documents that validators have built in.
var metaschemaURL = regexp.MustCompile(`^https?://json-schema\.org/draft`)

func externalRefs(s toolSchema) (flaws []string) {
	_, external := s.Unresolved()
	for _, ref := range external {
		if !metaschemaURL.MatchString(ref.Target) {
			flaws = append(flaws, fmt.Sprintf("%s is %q", ref.Path, ref.Target))
		}
	}
	return flaws
}

func unknownDialect(s toolSchema) []string {
	return flawIf(!schemas.KnownDialect(s.source), "$.$schema is "+s.source.Describe("$schema"))
}

func badPatterns(node *schemas.Node) (flaws []string) {
	keywords := tree.Object(node.Keywords)
	if pattern := keywords.Text("pattern"); pattern != "" && schemas.BadPattern(pattern) {
		flaws = append(flaws, fmt.Sprintf("%s.pattern is %q", node.Path, pattern))
	}
	for _, pattern := range slices.Sorted(maps.Keys(keywords.Object("patternProperties"))) {
		if schemas.BadPattern(pattern) {
			flaws = append(flaws, fmt.Sprintf("%s.patternProperties has the key %q", node.Path, pattern))
		}
	}
	return flaws
}

func flawIf(flawed bool, flaw string) []string {
	if flawed {
		return []string{flaw}
	}
	return nil
}
