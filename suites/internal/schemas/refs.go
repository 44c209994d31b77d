package schemas

import (
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// Ref is a $ref in a schema.
type Ref struct{ Path, Target string }

// Unresolved returns the references that lead to nothing in the schema itself, and those that lead to another document.
func (s *Schema) Unresolved() (dangling, external []Ref) {
	nodes := Walk(s.source)
	index := indexOf(nodes)
	for _, node := range nodes {
		target, ok := node.Keywords["$ref"].(string)
		if !ok {
			continue
		}
		ref := Ref{jsonmatch.Member(node.Path, "$ref"), target}
		address, err := index.bases[node].Parse(target)
		if err != nil {
			dangling = append(dangling, ref)
		} else if document := index.targets[withFragment(address, "")]; document == nil {
			external = append(external, ref)
		} else if !index.holds(document, address) {
			dangling = append(dangling, ref)
		}
	}
	if dangling == nil {
		return nil, external
	}
	// The library has the last word: it knows how dialects differ on ids, and which definitions are in use.
	if s.compileOnce.Do(s.compile); !s.broken || s.usable() {
		dangling = nil
	}
	return dangling, external
}

type index struct {
	bases map[*Node]*url.URL
	// targets has each embedded document and each anchor, by its absolute address.
	targets map[string]*Node
}

func indexOf(nodes []*Node) index {
	root, _ := url.Parse(rootURL)
	x := index{map[*Node]*url.URL{nil: root}, map[string]*Node{rootURL: nodes[0]}}
	for _, node := range nodes {
		x.bases[node] = x.bases[node.Parent]
		for _, keyword := range []string{"id", "$id"} { // "id" is how draft-04 spells it
			if id, ok := node.Keywords[keyword].(string); ok && id != "" && id != "#" {
				if address, err := x.bases[node.Parent].Parse(id); err == nil {
					x.bases[node], x.targets[withFragment(address, address.Fragment)] = address, node
				}
			}
		}
		for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
			if anchor, ok := node.Keywords[keyword].(string); ok && anchor != "" {
				x.targets[withFragment(x.bases[node], anchor)] = node
			}
		}
	}
	return x
}

func (x index) holds(document *Node, address *url.URL) bool {
	if !strings.HasPrefix(address.Fragment, "/") {
		return x.targets[withFragment(address, address.Fragment)] != nil
	}
	_, _, found := locate(document.Keywords, pointerSteps(address.Fragment))
	return found
}

func withFragment(address *url.URL, fragment string) string {
	changed := *address
	changed.Fragment, changed.RawFragment = fragment, ""
	return changed.String()
}
