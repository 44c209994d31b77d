package contract

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

// Reader reads a server's offer, and takes the secrets out of it.
type Reader struct {
	Redactor *redact.Redactor
	// Portable writes a URI so that it is the same wherever the server listens.
	Portable func(string) string
	// Resources is set if their whole list is wanted.
	Resources bool
}

// Read returns what the server offers in the revision of a pool. It fails unless it has read each list to its end.
func (r Reader) Read(ctx context.Context, pool *conns.Pool) (*Offer, error) {
	if pool.Unusable() != nil {
		return nil, fmt.Errorf("the first request got %s", pool.Opening)
	}
	offer := &Offer{Capabilities: r.capabilities("", pool.Capabilities())}
	if instructions := pool.Opening.Result().Text("instructions"); instructions != "" {
		offer.Instructions = new(Text(r.text(instructions)))
	}
	if r.Resources {
		offer.Resources = Entries{}
	}
	offered := inventory.New(pool, inventory.Hints{}, nil)
	for _, l := range lists {
		if offered.Declares(inventory.Kinds[l.method].Capability) != nil {
			continue
		}
		wanted := l.method != protocol.MethodListResources || r.Resources
		objects, more, err := readList(ctx, pool, offered, l.method, wanted)
		if err != nil {
			return nil, fmt.Errorf("%q %w", l.method, err)
		}
		if l.method == protocol.MethodListResources {
			offer.ListsResources = len(objects) > 0 || more
		}
		if wanted && len(objects) > 0 {
			*l.of(offer) = r.entries(l, objects)
		}
	}
	return offer, nil
}

// readList takes "method not found" for an empty list, as hosts do. Unless whole, it may stop behind the first page.
func readList(ctx context.Context, pool *conns.Pool, offered *inventory.Inventory, method string, whole bool) (objects []tree.Object, more bool, _ error) {
	var pages []probe.Reply
	if !whole {
		if first, err := pool.Conn(ctx).Ask(probe.Request{Method: method, Params: tree.Object{}}); err == nil && first.Result() != nil {
			pages, more = []probe.Reply{first}, first.Result().Text("nextCursor") != ""
		}
	}
	if pages == nil {
		l, err := offered.List(ctx, method)
		switch {
		case err != nil:
			return nil, false, fmt.Errorf("could not be read: %w", err)
		case len(l.Pages) == 1 && l.Last().IsUnknownMethod():
			return nil, false, nil
		case l.Endless != "":
			return nil, false, fmt.Errorf("does not end: %s", l.Endless)
		case l.Cut:
			return nil, false, fmt.Errorf("had not ended after %d pages (--timeout)", len(l.Pages))
		case !l.IsWhole():
			return nil, false, fmt.Errorf("got %s", l.Last())
		}
		pages = l.Pages
	}
	kind := inventory.Kinds[method]
	for _, page := range pages {
		message, _ := jsonmatch.Parse(page.Response.Raw) // once more, for the digits that a float64 has lost
		items, isList := tree.AsObject(message).Get("result", kind.Member).([]any)
		if !isList && tree.AsObject(message).Get("result", kind.Member) != nil || !tree.AsObject(message).Has("result", kind.Member) {
			return nil, false, fmt.Errorf("has no array %q", kind.Member)
		}
		for _, item := range items {
			if _, named := tree.AsObject(item).LookupText(kind.Key); !named {
				return nil, false, fmt.Errorf("has an entry without a %q", kind.Key)
			}
			objects = append(objects, tree.AsObject(item))
		}
	}
	return objects, more, nil
}

// capabilities leaves out the two that only hold others, and the settings of what those hold.
func (r Reader) capabilities(prefix string, declared tree.Object) (paths []string) {
	for name, value := range declared {
		path := prefix + r.text(name)
		if value == nil || value == any(false) {
			continue
		}
		if path != "experimental" && path != "extensions" {
			paths = append(paths, path)
		}
		if prefix != "experimental." && prefix != "extensions." {
			paths = append(paths, r.capabilities(path+".", tree.AsObject(value))...)
		}
	}
	slices.Sort(paths)
	return paths
}

// entries keeps the first of those that have the same name, and tells apart those whose names differ only in a secret.
func (r Reader) entries(l list, objects []tree.Object) Entries {
	key, byID := inventory.Kinds[l.method].Key, map[string]tree.Object{}
	for _, object := range slices.Backward(objects) {
		byID[object.Text(key)] = object
	}
	entries, seen := Entries{}, map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		entry := r.entry(tree.AsObject(r.value(map[string]any(byID[id]))))
		if key == "name" {
			id, entry.Name = r.text(id), ""
		} else {
			id = r.Portable(r.text(id))
		}
		if seen[id]++; seen[id] > 1 {
			id = fmt.Sprintf("%s (%d)", id, seen[id])
		}
		entries[id] = entry
	}
	return entries
}

func (r Reader) entry(listed tree.Object) *Entry {
	hint := func(name string) *bool {
		if value, stated := listed.Get("annotations", name).(bool); stated {
			return &value
		}
		return nil
	}
	e := &Entry{
		Name: listed.Text("name"), Title: cmp.Or(listed.Text("title"), listed.Text("annotations", "title")),
		Description: Text(listed.Text("description")), MIMEType: listed.Text("mimeType"),
		Annotations: Hints{hint("readOnlyHint"), hint("destructiveHint"), hint("idempotentHint"), hint("openWorldHint")},
		Input:       sorted(listed.Object("inputSchema")), Output: sorted(listed.Object("outputSchema")),
	}
	e.HasView = cmp.Or(listed.Text("_meta", "ui", "resourceUri"), listed.Text("_meta", "ui/resourceUri")) != "" // the URI often changes with each build
	if support := listed.Text("execution", "taskSupport"); support != "forbidden" {                             // the default, which some SDKs write out
		e.TaskSupport = support
	}
	for _, argument := range listed.Objects("arguments") {
		if e.Arguments == nil {
			e.Arguments = map[string]Argument{}
		}
		e.Arguments[argument.Text("name")] = Argument{argument.Text("title"), Text(argument.Text("description")), argument.Get("required") == any(true)}
	}
	return e
}

// sorted also orders the arrays that are sets, which some servers build anew at each start.
func sorted(schema tree.Object) jsontext.Value {
	if schema == nil {
		return nil
	}
	for _, node := range schemas.Walk(schema) {
		for _, keyword := range []string{"required", "type", "enum"} {
			slices.SortStableFunc(tree.Object(node.Keywords).Array(keyword), func(a, b any) int {
				if order, ordered := jsonmatch.Order(a, b); ordered {
					return order
				}
				return strings.Compare(tree.Show(a), tree.Show(b))
			})
		}
	}
	return jsontext.Value(tree.Show(schema))
}

// text is never cut: a mask is only a few times as long as the shortest secret.
func (r Reader) text(text string) string {
	return r.Redactor.Excerpt(text, (len(text)+1)*len(redact.Mask))
}

func (r Reader) value(value any) any { return tree.Rewrite(value, r.text, r.leaf) }

func (r Reader) leaf(value any) any {
	switch value := value.(type) {
	case string:
		return r.text(value)
	case float64, jsonmatch.Number:
		if digits := tree.Show(value); r.Redactor.Text(digits) != digits {
			return redact.Mask
		}
	}
	return value
}
