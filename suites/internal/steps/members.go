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

// members are those of an object, as a user wrote them.
type members struct {
	exact tree.Object
	cells map[string]string
}

var errNoObject = errors.New(`the step takes a JSON object, such as {"city": "Oslo"}`)

// objectOf reads an object to send. Members that hold a number stay JSON text, so that none is rounded.
func objectOf(text jsontext.Value) (tree.Object, error) {
	var raw map[string]jsontext.Value
	if json.Unmarshal(text, &raw) != nil || raw == nil {
		return nil, errNoObject
	}
	object := tree.Object{}
	for name, value := range raw {
		switch object[name] = value; value.Kind() {
		case '{':
			object[name], _ = objectOf(value) // it is one
		case '"', 't', 'f', 'n':
			object[name], _ = tree.Parse(value) // it has just been read
		}
	}
	return object, nil
}

// ParamsOf reads the params of a request, which may be null.
func ParamsOf(text jsontext.Value) (tree.Object, error) {
	if text.Kind() == 'n' {
		return tree.Object{}, nil
	}
	return objectOf(text)
}

// membersOf reads a table of names and values, or a JSON object.
func membersOf(w *written) (m members, err error) {
	if w.Table == nil {
		m.exact, err = objectOf(w.JSON(w.Last()))
		return m, err
	}
	m.cells = map[string]string{}
	for _, row := range w.Table {
		if len(row) != 2 {
			return m, errors.New("the table needs two columns, a name and its value, and no heading")
		}
		if _, twice := m.cells[row[0]]; twice {
			return m, fmt.Errorf("the table has %q twice", row[0])
		}
		m.cells[row[0]] = w.Expand(row[1])
	}
	return m, nil
}

// object types each cell by schema: a cell is text if it may be, or if it is not JSON.
// Without a schema every cell is text.
func (m members) object(schema tree.Object) tree.Object {
	object := tree.Object{}
	maps.Copy(object, m.exact)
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
