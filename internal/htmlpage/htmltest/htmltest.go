// Package htmltest lets tests read a page through an HTML5 parser, as a browser would.
package htmltest

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Elements are in document order.
type Elements []*html.Node

// Parse returns the document's root.
func Parse(page string) Elements {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		panic(err)
	}
	return Elements{root}
}

// Find descends along a path, whose parts are "tag", ".class" or "*".
func (e Elements) Find(path ...string) (found Elements) {
	for _, parent := range e {
		for node := range parent.Descendants() {
			class, isClass := strings.CutPrefix(path[0], ".")
			classes, _ := attribute(node, "class")
			if node.Type == html.ElementNode && (path[0] == "*" || path[0] == node.Data || isClass && slices.Contains(strings.Fields(classes), class)) {
				found = append(found, node)
			}
		}
	}
	if len(path) > 1 {
		return found.Find(path[1:]...)
	}
	return found
}

// Having keeps the elements that have the attribute.
func (e Elements) Having(name string) Elements {
	return slices.DeleteFunc(slices.Clone(e), func(node *html.Node) bool {
		_, has := attribute(node, name)
		return !has
	})
}

// Values returns the attribute of the elements that have it.
func (e Elements) Values(name string) (values []string) {
	for _, node := range e.Having(name) {
		value, _ := attribute(node, name)
		values = append(values, value)
	}
	return values
}

// Texts returns the words of each element, with one space between them.
func (e Elements) Texts() (texts []string) {
	for _, element := range e {
		var words []string
		for node := range element.Descendants() {
			if node.Type == html.TextNode {
				words = append(words, strings.Fields(node.Data)...)
			}
		}
		texts = append(texts, strings.Join(words, " "))
	}
	return texts
}

// Text joins Texts.
func (e Elements) Text() string { return strings.Join(e.Texts(), " ") }

// BrokenLinks returns the links within the page that do not lead to exactly one element.
func (e Elements) BrokenLinks() []string {
	targets := map[string]int{}
	for _, id := range e.Find("*").Values("id") {
		targets["#"+id]++
	}
	return slices.DeleteFunc(e.Find("a").Values("href"), func(href string) bool { return !strings.HasPrefix(href, "#") || targets[href] == 1 })
}

func attribute(node *html.Node, name string) (string, bool) {
	for _, attr := range node.Attr {
		if attr.Key == name {
			return attr.Val, true
		}
	}
	return "", false
}
