package jsonmatch

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// Path is a JSONPath (RFC 9535).
type Path struct{ query *spec.PathQuery }

// Node is a value, and the path that leads to it alone.
type Node struct {
	Path  string
	Value any
}

// looseName matches a bracketed selector, which stays as it is, or a name behind one dot or two.
var looseName = regexp.MustCompile(`\[(?:'[^']*'|"[^"]*"|\[[^\]]*\]|[^\]])*\]|\.\.?[^.\[\]*']+`)

// ParsePath reads a path. Beyond the RFC, the leading "$." is optional, and a name behind a dot
// may have any character but . [ ] * and ', as in $.headers.content-type.
func ParsePath(text string) (Path, error) {
	strict := text
	if !strings.HasPrefix(text, "$") {
		strict = "$." + text
	}
	strict = looseName.ReplaceAllStringFunc(strict, func(segment string) string {
		name := strings.TrimLeft(segment, ".")
		if name == segment {
			return segment
		}
		descent := strings.Repeat("..", len(segment)-len(name)-1)
		return descent + "['" + strings.ReplaceAll(name, `\`, `\\`) + "']"
	})
	parsed, err := jsonpath.Parse(strict)
	if err != nil {
		return Path{}, fmt.Errorf("%q is not a JSON path, such as $.structuredContent.items[0].name or $.items[*].id", text)
	}
	return Path{parsed.Query()}, nil
}

// Singular reports whether p names one value: it has no wildcard, slice, filter or descent.
func (p Path) Singular() bool { return p.query.Singular() != nil }

// Select returns what p leads to. Items keep their order, and members go by name.
func (p Path) Select(root any) []Node {
	located := p.query.SelectLocated(nil, root, spec.NormalizedPath{})
	slices.SortStableFunc(located, func(a, b *spec.LocatedNode) int { return a.Path.Compare(b.Path) })
	var nodes []Node
	for _, node := range located {
		nodes = append(nodes, Node{pathOf(node.Path), node.Node})
	}
	return nodes
}

// Nearest returns the last value on the way to what p does not find in root.
func (p Path) Nearest(root any) Node {
	for segments := p.query.Segments(); len(segments) > 0; {
		segments = segments[:len(segments)-1]
		if nodes := (Path{spec.Query(true, segments...)}).Select(root); nodes != nil {
			return nodes[0]
		}
	}
	return Node{"$", root}
}

// FindsEmpty reports whether p leads to nothing because an array or an object has nothing for its
// wildcard, slice or filter. A name that is not there, as after a typo, is no such reason.
func (p Path) FindsEmpty(root any) bool {
	segments, before := p.query.Segments(), []Node{{"$", root}}
	for i, segment := range segments {
		nodes := Path{spec.Query(true, segments[:i+1]...)}.Select(root)
		if nodes != nil {
			before = nodes
			continue
		}
		switch segment.Selectors()[0].(type) {
		case spec.Name, spec.Index:
			return false
		}
		return slices.ContainsFunc(before, func(node Node) bool {
			_, isArray := node.Value.([]any)
			_, isObject := node.Value.(map[string]any)
			return isArray || isObject
		})
	}
	return false
}

// String returns p as [Member] and [Item] write paths, with [*] for a selector of several values.
func (p Path) String() string {
	path := "$"
	for _, segment := range p.query.Segments() {
		if segment.IsDescendant() {
			path += ".."
		}
		switch selector := segment.Selectors()[0].(type) {
		case spec.Name:
			path = strings.Replace(Member(path, string(selector)), "...", "..", 1)
		case spec.Index:
			path = Item(path, int(selector))
		default:
			path += "[*]"
		}
	}
	return path
}

func pathOf(selectors spec.NormalizedPath) string {
	path := "$"
	for _, selector := range selectors {
		switch selector := selector.(type) {
		case spec.Name:
			path = Member(path, string(selector))
		case spec.Index:
			path = Item(path, int(selector))
		}
	}
	return path
}

var plainName = regexp.MustCompile(`^[A-Za-z_$][\w$-]*$`)

// Member returns the path of a member of the object at path.
func Member(path, name string) string {
	if plainName.MatchString(name) {
		return path + "." + name
	}
	return path + "[" + strconv.Quote(name) + "]"
}

// Item returns the path of an item of the array at path.
func Item(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }
