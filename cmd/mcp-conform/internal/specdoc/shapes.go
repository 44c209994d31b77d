package specdoc

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/htmlpage"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites"
)

const shapesIntro = `These are the fields behind each "has the shape that the revision defines", taken from the code that checks them. ` +
	"Any other member passes. A required field is required wherever the object around it is present. " +
	"In a path, [] is each item of an array, and * a name of the server's choice. " +
	"Rules of their own judge resultType, ttlMs, cacheScope, the keys of _meta and extensions, and the syntax of strings, except that of a task's timestamps."

// shape is one object over all the revisions of a document.
type shape struct {
	Name      string
	Revisions []protocol.Revision
	Rows      []row
}

// row is a field, with the revisions in which it is just so.
type row struct {
	field
	Revisions []protocol.Revision
}

type field struct {
	Path, Type, When string
	// Object names the shape that completes Type.
	Object   string
	Required bool
}

func shapeAnchor(name string) string { return "shape." + htmlpage.Slug(name) }

// HasConditions reports whether the table needs a column for them.
func (s shape) HasConditions() bool {
	return slices.ContainsFunc(s.Rows, func(r row) bool { return r.When != "" })
}

// Varies reports whether the fields differ between the shape's revisions.
func (s shape) Varies() bool {
	return slices.ContainsFunc(s.Rows, func(r row) bool { return s.Only(r) != "" })
}

// Only words the revisions of r, and is empty if they are all of the shape's.
func (s shape) Only(r row) string {
	if len(r.Revisions) == len(s.Revisions) {
		return ""
	}
	return RevisionSpan(r.Revisions)
}

// shapeSet holds the fields of each shape, by name and revision.
type shapeSet map[string]map[protocol.Revision][]suites.ShapeField

// addRule adds the shapes behind the steps of rule, and returns the names of the outermost.
func (set shapeSet) addRule(rule features.Rule, revisions []protocol.Revision) (names []string) {
	for _, c := range rule.Cases {
		for _, revision := range revisions {
			if !slices.Contains(c.Revisions, revision) {
				continue
			}
			for _, step := range c.Steps {
				for _, described := range suites.ShapesOf(step.Text, revision) {
					if set.add(described, revision); !slices.Contains(names, described.Name) {
						names = append(names, described.Name)
					}
				}
			}
		}
	}
	return names
}

func (set shapeSet) add(described suites.Shape, revision protocol.Revision) {
	if set[described.Name] == nil {
		set[described.Name] = map[protocol.Revision][]suites.ShapeField{}
	}
	set[described.Name][revision] = described.Fields
	for _, f := range described.Fields {
		if f.Object != nil {
			set.add(*f.Object, revision)
		}
	}
}

// tables returns the shapes in order of name.
func (set shapeSet) tables() (shapes []shape) {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		s := shape{Name: name, Revisions: slices.Sorted(maps.Keys(set[name]))}
		for _, revision := range slices.Backward(s.Revisions) {
			s.Rows = mergeOlder(s.Rows, set[name][revision], revision)
		}
		shapes = append(shapes, s)
	}
	return shapes
}

// mergeOlder adds the fields of a revision to the rows of the later ones. A new row follows the field before it.
func mergeOlder(rows []row, fields []suites.ShapeField, revision protocol.Revision) []row {
	at := -1
	for _, given := range fields {
		f := field{Path: given.Path, Type: given.Type, When: given.When, Required: given.Required}
		if given.Object != nil {
			f.Object = given.Object.Name
		}
		if same := slices.IndexFunc(rows, func(r row) bool { return r.field == f }); same >= 0 {
			at = same
		} else {
			at++
			rows = slices.Insert(rows, at, row{field: f})
		}
		rows[at].Revisions = slices.Insert(rows[at].Revisions, 0, revision)
	}
	return rows
}
