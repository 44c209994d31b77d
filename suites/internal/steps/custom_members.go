package steps

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// members are those of an object, as a user wrote them. JSON stays text, so that no number is rounded.
type members struct {
	exact map[string]jsontext.Value
	cells map[string]string
}

// membersOf reads a table of names and values, or a JSON object.
func membersOf(step Written) (m members, err error) {
	if step.Table == nil || step.DocString != "" {
		text, err := step.value()
		if err != nil {
			return m, errors.New("the step takes a table or a doc string, and not both")
		}
		if _, err := parseJSON(text); err != nil {
			return m, err
		}
		if json.Unmarshal([]byte(text), &m.exact) != nil || m.exact == nil {
			return m, errors.New(`the step takes a JSON object, such as {"city": "Oslo"}`)
		}
		return m, nil
	}
	m.cells = map[string]string{}
	for _, row := range step.Table {
		if len(row) != 2 {
			return m, errors.New("the table needs two columns, a name and its value, and no heading")
		}
		if _, twice := m.cells[row[0]]; twice {
			return m, fmt.Errorf("the table has %q twice", row[0])
		}
		m.cells[row[0]] = row[1]
	}
	return m, nil
}

func parseJSON(text string) (value any, err error) {
	err = json.Unmarshal([]byte(text), &value)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("the step's JSON is wrong after %d bytes: %w", syntax.ByteOffset, syntax.Err)
	}
	return value, err
}

// object types each cell by schema: a cell is text if it may be, or if it is not JSON.
// Without a schema every cell is text.
func (m members) object(schema tree.Object) tree.Object {
	object := tree.Object{}
	for name, value := range m.exact {
		object[name] = value
	}
	for name, cell := range m.cells {
		object[name] = cell
		if value := jsontext.Value(cell); schema != nil && value.IsValid() && !schemas.PropertyOf(schema, name).Text {
			object[name] = value
		}
	}
	return object
}

// misfit catches a typo or a heading in a table, which many servers would pass over.
func (m members) misfit(schema tree.Object) (expected, got string) {
	names := schemas.PropertyNames(schema)
	for _, name := range slices.Sorted(maps.Keys(m.cells)) {
		if names != nil && !schemas.PropertyOf(schema, name).Declared {
			return fmt.Sprintf("an argument %q in the inputSchema", name), "only " + strings.Join(names, ", ")
		}
	}
	return "", ""
}
