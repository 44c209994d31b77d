package features

import (
	"fmt"
	"slices"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

// document is one parsed feature file.
type document struct {
	name    string
	lines   []string
	feature *messages.Feature
	pickles []*messages.Pickle
	// stepLines maps the parser's id of a step to its line.
	stepLines map[string]int
}

func parse(name, source string) ([]Rule, error) {
	newID := new(messages.Incrementing).NewId
	parsed, err := gherkin.ParseGherkinDocument(strings.NewReader(source), newID)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if parsed.Feature == nil {
		return nil, nil
	}
	doc := document{
		name: name, lines: strings.Split(source, "\n"), feature: parsed.Feature,
		pickles: gherkin.Pickles(*parsed, name, newID), stepLines: map[string]int{},
	}
	var rules []Rule
	for _, child := range parsed.Feature.Children {
		switch {
		case child.Background != nil:
			doc.noteLines(child.Background.Steps)
		case child.Scenario != nil:
			rule, err := doc.rule(child.Scenario)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, child.Scenario.Location.Line, err)
			}
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

func (d document) noteLines(steps []*messages.Step) {
	for _, step := range steps {
		d.stepLines[step.Id] = int(step.Location.Line)
	}
}

func (d document) rule(scenario *messages.Scenario) (Rule, error) {
	d.noteLines(scenario.Steps)
	rule := Rule{
		Title: scenario.Name, Topic: d.feature.Name,
		File: d.name, Line: int(scenario.Location.Line), Gherkin: d.sourceOf(scenario),
	}
	rule.Why, rule.Fix = readDescription(scenario.Description)
	var tags []string
	for _, tag := range slices.Concat(d.feature.Tags, scenario.Tags) {
		tags = append(tags, tag.Name)
	}
	if err := rule.applyTags(tags); err != nil {
		return rule, err
	}
	for _, pickle := range d.pickles {
		if pickle.AstNodeIds[0] != scenario.Id {
			continue
		}
		c, err := d.caseOf(pickle)
		if err != nil {
			return rule, err
		}
		rule.Cases = append(rule.Cases, c)
	}
	return rule, nil
}

var keywords = map[messages.PickleStepType]string{
	messages.PickleStepType_CONTEXT: "Given",
	messages.PickleStepType_ACTION:  "When",
	messages.PickleStepType_OUTCOME: "Then",
	messages.PickleStepType_UNKNOWN: "When",
}

func (d document) caseOf(pickle *messages.Pickle) (Case, error) {
	var tags []string
	for _, tag := range pickle.Tags {
		tags = append(tags, tag.Name)
	}
	scope, err := scopeOf(tags)
	c := Case{Scope: scope}
	for _, from := range pickle.Steps {
		step := Step{Keyword: keywords[from.Type], Text: from.Text, Line: d.stepLines[from.AstNodeIds[0]]}
		switch argument := from.Argument; {
		case argument == nil:
		case argument.DocString != nil:
			step.DocString = argument.DocString.Content
		case argument.DataTable != nil:
			step.Table = cellsOf(argument.DataTable)
		}
		c.Steps = append(c.Steps, step)
	}
	return c, err
}

func cellsOf(table *messages.PickleTable) [][]string {
	rows := make([][]string, len(table.Rows))
	for i, row := range table.Rows {
		for _, cell := range row.Cells {
			rows[i] = append(rows[i], cell.Value)
		}
	}
	return rows
}

// sourceOf returns the scenario's lines, from its title to the next scenario's tags.
func (d document) sourceOf(scenario *messages.Scenario) string {
	start, end := int(scenario.Location.Line)-1, len(d.lines)
	for _, child := range d.feature.Children {
		if next := child.Scenario; next != nil && next.Location.Line > scenario.Location.Line {
			end = int(next.Location.Line) - 1
			if len(next.Tags) > 0 {
				end = int(next.Tags[0].Location.Line) - 1
			}
			break
		}
	}
	indent := strings.Repeat(" ", int(scenario.Location.Column)-1)
	var text strings.Builder
	for _, line := range d.lines[start:end] {
		text.WriteString(strings.TrimPrefix(strings.TrimRight(line, " \r"), indent) + "\n")
	}
	return strings.TrimSpace(text.String())
}

// readDescription splits "Why: … Fix: …", each of which may run over several lines.
func readDescription(description string) (why, fix string) {
	why, fix, _ = strings.Cut(" "+strings.Join(strings.Fields(description), " "), " Fix: ")
	return strings.TrimPrefix(strings.TrimSpace(why), "Why: "), fix
}
