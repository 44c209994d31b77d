package grammar

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Item is one thing that a predicate looks at.
type Item struct {
	Case *judge.Case
	// Value is the JSON that "$" stands for, and Path where that is in the message or the entry.
	Value any
	Path  string
	// Absent is set if there is no value. Beside then says what there is instead.
	Absent bool
	Beside string
	// Collected is set if Value is the list of what a wildcard has found.
	Collected bool
	// Written is the path as a step has it, if that says more than Path.
	Written string
	// Reply is the item as a message, and as an HTTP reply.
	Reply probe.Reply
	// Awaited is set if Reply is what came back for a step, which may be nothing.
	Awaited bool
	// Flaws are those of its shape, if they are known already.
	Flaws *observed.Shaped

	// Place and Detail go into the key of a finding. Name, if any, tells people which item it is.
	Place    flaw.Place
	Detail   string
	Name     string
	Evidence traffic.Evidence
	// Listed is the method of a list that the step has asked for by name.
	Listed string
	// Rekey is set if Value is only a view of the item. It turns a path in that into a part of the code.
	Rekey func(flaw.Key) flaw.Key
	// Request, if set, is what "for each" sends for the item, in place of the usual one.
	Request *probe.Request
}

// MessageItem returns a message of the traffic as an item.
func MessageItem(m *traffic.Message) Item {
	reply := probe.Reply{Response: m, Exchange: m.Frame.Exchange}
	if e := reply.Exchange; e != nil {
		reply.Status, reply.Header = e.Status, e.Header
	}
	return Item{Value: map[string]any(m.Body), Path: "$", Reply: reply, Place: judge.PlaceOf(m), Name: m.Name(), Evidence: m}
}

// ShapedItem is MessageItem for a message whose shape has been checked.
func ShapedItem(m observed.Shaped) Item {
	item := MessageItem(m.Message)
	item.Flaws = &m
	return item
}

// ReplyItem returns a reply as an item. "$" is its response.
func ReplyItem(reply conns.Reply, exact bool) Item {
	item := Item{Path: "$", Reply: reply.Reply, Awaited: true, Place: flaw.Place{Subject: reply.Sent.Subject}, Detail: reply.Sent.Detail, Name: reply.Sent.Label}
	switch response := reply.Response; {
	case response == nil:
		item.Absent, item.Beside = true, reply.String()
	case exact && !response.Frame.Batch:
		item.Value, _ = jsonmatch.Parse(response.Raw) // it has been parsed before
	default:
		item.Value = map[string]any(response.Body)
	}
	return item
}

// Each returns an item for each value that path leads to.
func (i Item) Each(path jsonmatch.Path) (items []Item) {
	if i.Absent {
		return nil
	}
	for _, node := range path.Select(i.Value) {
		items = append(items, i.part(node.Path, node.Value))
	}
	return items
}

// At returns the value at path. For a path with a wildcard, that is the list of all that it finds.
func (i Item) At(path jsonmatch.Path) Item {
	found, at := i.Each(path), i.part(path.String(), nil)
	switch {
	case path.Singular() && found != nil:
		return found[0]
	case i.Absent:
		return at
	case found == nil && !path.FindsEmpty(i.Value):
		at.Absent, at.Beside = true, i.describe(path.Nearest(i.Value))
		return at
	}
	values := make([]any, len(found))
	for n, item := range found {
		values[n] = item.Value
	}
	at.Value, at.Collected = values, true
	return at
}

func (i Item) part(path string, value any) Item {
	i.Path, i.Value, i.Collected, i.Written = i.Path+strings.TrimPrefix(path, "$"), value, false, ""
	return i
}

// describe says what a value has by names alone: its content is not what is wrong.
func (i Item) describe(node jsonmatch.Node) string {
	path := i.part(node.Path, nil).Path
	switch value := node.Value.(type) {
	case map[string]any:
		return fmt.Sprintf("%s has the members %s", path, tree.Show(slices.Sorted(maps.Keys(value))))
	case []any:
		return fmt.Sprintf("%s has the length %d", path, len(value))
	}
	return path + " is no object or array"
}

// Show returns the value for a finding. Of a whole message, that is only the outline.
func (i Item) Show() string {
	switch {
	case i.Absent:
		return "nothing there: " + i.Beside
	case i.Path == "$" && i.Reply.Response != nil && tree.AsObject(i.Value).Has("jsonrpc"):
		return i.Reply.Response.Outline()
	}
	return tree.Show(i.Value)
}

// Type names the type of the value, such as "a string".
func (i Item) Type() string {
	switch value := i.Value.(type) {
	case nil:
		return "null"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case []any:
		return "an array"
	case map[string]any:
		return "an object"
	case jsonmatch.Number:
		if !strings.ContainsAny(string(value), ".eE") {
			return "an integer"
		}
	case float64:
		if tree.IsInteger(value) {
			return "an integer"
		}
	}
	return "a number"
}
