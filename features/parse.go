package features

import (
	"fmt"
	"regexp"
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
	// starts are the first lines of the scenarios and the Rule: groups, tags included, in order.
	starts []int
}

// placed is a scenario, and the Rule: group that it is in. That is empty at the top level.
type placed struct {
	*messages.Scenario
	group messages.Rule
}

func parse(name, source string) ([]Rule, error) {
	doc, err := parseDocument(name, source)
	if err != nil {
		return nil, err
	}
	return doc.rules()
}

func parseDocument(name, source string) (*document, error) {
	newID := new(messages.Incrementing).NewId
	parsed, err := gherkin.ParseGherkinDocument(strings.NewReader(source), newID)
	if err != nil {
		return nil, syntaxError(name, err)
	}
	if parsed.Feature == nil {
		return nil, noScenario(name)
	}
	return &document{
		name: name, lines: strings.Split(source, "\n"), feature: parsed.Feature,
		pickles: gherkin.Pickles(*parsed, name, newID), stepLines: map[string]int{},
	}, nil
}

func (d *document) rules() (rules []Rule, _ error) {
	for _, scenario := range d.survey() {
		rule, err := d.rule(scenario)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", d.name, scenario.Location.Line, err)
		}
		rules = append(rules, rule)
	}
	if rules == nil {
		return nil, noScenario(d.name)
	}
	return rules, nil
}

func noScenario(name string) error { return fmt.Errorf(`%s:1: the file has no "Scenario:"`, name) }

// The parser's errors have no exported type. Each is a line of this form.
var (
	parserError   = regexp.MustCompile(`(?m)^\((\d+):\d+\): (.*)$`)
	unexpectedRow = regexp.MustCompile(`^expected: .*?, got '\s*(.*)'$`)
)

// syntaxError keeps the first of the parser's errors, since the others tend to follow from it.
func syntaxError(name string, err error) error {
	first := parserError.FindStringSubmatch(err.Error())
	if first == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	cause := first[2]
	if row := unexpectedRow.FindStringSubmatch(cause); row != nil {
		cause = fmt.Sprintf("%.80q does not start with a Gherkin keyword that can stand here", row[1])
	} else if strings.Contains(cause, "end of file, expected: #DocStringSeparator") {
		cause = "the file ends inside a doc string"
	}
	return fmt.Errorf("%s:%s: %s", name, first[1], cause)
}

// survey notes where everything is, and returns the scenarios.
func (d *document) survey() (scenarios []placed) {
	visit := func(background *messages.Background, scenario *messages.Scenario, group messages.Rule) {
		if background != nil {
			d.noteLines(background.Steps)
		}
		if scenario != nil {
			d.noteLines(scenario.Steps)
			d.noteStart(scenario.Location, scenario.Tags)
			scenarios = append(scenarios, placed{scenario, group})
		}
	}
	for _, child := range d.feature.Children {
		visit(child.Background, child.Scenario, messages.Rule{})
		if group := child.Rule; group != nil {
			d.noteStart(group.Location, group.Tags)
			for _, member := range group.Children {
				visit(member.Background, member.Scenario, *group)
			}
		}
	}
	return scenarios
}

func (d *document) noteStart(location *messages.Location, tags []*messages.Tag) {
	if len(tags) > 0 {
		location = tags[0].Location
	}
	d.starts = append(d.starts, int(location.Line))
}

func (d *document) noteLines(steps []*messages.Step) {
	for _, step := range steps {
		d.stepLines[step.Id] = int(step.Location.Line)
	}
}

func (d *document) rule(scenario placed) (Rule, error) {
	rule := Rule{
		Title: scenario.Name, Topic: d.feature.Name, group: scenario.group.Name,
		File: d.name, Line: int(scenario.Location.Line), Gherkin: d.sourceOf(scenario.Scenario),
	}
	rule.readNotes(scenario.Description)
	var tags []string
	for _, tag := range slices.Concat(d.feature.Tags, scenario.group.Tags, scenario.Tags) {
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
		c.Example = exampleOf(scenario.Scenario, pickle)
		rule.Cases = append(rule.Cases, c)
	}
	return rule, nil
}

var stepTypes = map[messages.PickleStepType]string{
	messages.PickleStepType_CONTEXT: "Given",
	messages.PickleStepType_ACTION:  "When",
	messages.PickleStepType_OUTCOME: "Then",
	messages.PickleStepType_UNKNOWN: "When",
}

func (d *document) caseOf(pickle *messages.Pickle) (Case, error) {
	var tags []string
	for _, tag := range pickle.Tags {
		tags = append(tags, tag.Name)
	}
	scope, err := scopeOf(tags)
	c := Case{Scope: scope}
	for _, from := range pickle.Steps {
		step := Step{Keyword: stepTypes[from.Type], Text: from.Text, Line: d.stepLines[from.AstNodeIds[0]]}
		if argument := from.Argument; argument != nil && argument.DocString != nil {
			step.DocString = argument.DocString.Content
		}
		if argument := from.Argument; argument != nil && argument.DataTable != nil {
			step.Table = cellsOf(argument.DataTable)
		}
		c.Steps = append(c.Steps, step)
	}
	return c, err
}

func exampleOf(scenario *messages.Scenario, pickle *messages.Pickle) (values []string) {
	for _, examples := range scenario.Examples {
		for _, row := range examples.TableBody {
			if row.Id != pickle.AstNodeIds[1] {
				continue
			}
			for _, cell := range row.Cells {
				values = append(values, cell.Value)
			}
		}
	}
	return values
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
func (d *document) sourceOf(scenario *messages.Scenario) string {
	start, end := int(scenario.Location.Line)-1, len(d.lines)
	if next := slices.IndexFunc(d.starts, func(line int) bool { return line > start+1 }); next >= 0 {
		end = d.starts[next] - 1
	}
	indent := strings.Repeat(" ", int(scenario.Location.Column)-1)
	var text strings.Builder
	for _, line := range d.lines[start:end] {
		text.WriteString(strings.TrimPrefix(strings.TrimRight(line, " \r"), indent) + "\n")
	}
	return strings.TrimSpace(text.String())
}
