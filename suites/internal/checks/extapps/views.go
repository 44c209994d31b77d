package extapps

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// views are those that a tool links to, and those that are listed with their type.
type views struct {
	listed []inventory.Entry
	reads  exercise.Round
}

func viewsOf(c *judge.Case) (views, error) {
	return once(c, func() (v views, err error) {
		conn, err := connOf(c)
		if err != nil {
			return v, err
		}
		var uris []string
		for _, tool := range toolsOf(c) {
			uris = append(uris, linkOf(tool.Object))
		}
		for _, resource := range c.Inventory().Afresh(conn).EntriesIfAny(c.Ctx, protocol.MethodListResources) {
			if claimsView(resource.Object) || resource.ID != "" && slices.Contains(uris, resource.ID) {
				v.listed, uris = append(v.listed, resource), append(uris, resource.ID)
			}
		}
		var reads []conns.Request
		for _, uri := range slices.Compact(slices.Sorted(slices.Values(uris))) {
			if strings.HasPrefix(uri, "ui://") { // any other has a finding of its own, and the server might fetch it
				reads = append(reads, conns.Request{Subject: inventory.Named("resource", uri), Request: inventory.ReadRequest(uri)})
			}
		}
		sample, remark := inventory.SampleRequests(reads, "views")
		v.reads = exercise.Round{Requests: reads, Remarks: []string{remark}}
		v.reads.Replies, err = conn.AskEach(sample)
		return v, err
	})
}

// connOf returns a connection that has declared the extension.
func connOf(c *judge.Case) (*conns.Conn, error) {
	if c.Custom || c.Revision.Modern() {
		return c.Conn, nil
	}
	client, err := c.Exercise().CapableClient(c.Ctx)
	c.Conn.Use(client)
	return c.Conn, err
}

func viewSubjects() []grammar.Subject {
	subject := func(phrase, help string, has grammar.Aspect, none string, itemsOf func(views) []grammar.Item) grammar.Subject {
		return grammar.Subject{
			Term: grammar.Term{Phrase: phrase, Help: help, Traits: working}, Has: has,
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				v, err := viewsOf(c)
				return grammar.Selection{Items: slices.Values(itemsOf(v)), None: none}, c.KeepRound(v.reads, err)
			},
		}
	}
	const unread = "no view could be read"
	return []grammar.Subject{
		subject("listed view", "Each entry of resources/list that a tool links to, or that has the type of a view.", grammar.JSON, "the server lists no view",
			func(v views) []grammar.Item { return slices.Collect(grammar.ItemsOf(v.listed, steps.EntryItem)) }),
		subject("view's _meta.ui", "That of each listed view, and of the contents of each that was read.", grammar.JSON, "no view has settings", settingsItems),
		subject("read of a view", `The reply to "resources/read" for each of those, listed or not, whose URI starts with "ui://".`, grammar.JSON|grammar.Message, unread, readItems),
		subject("view", "The first of the contents in each such reply, which is the one that hosts take.", grammar.JSON, unread, contentItems),
		{Term: grammar.Term{Phrase: "view's URI", Help: "Each that a tool links to, or else that a listed view has.", Traits: working}, Has: grammar.JSON, Select: selectURIs},
	}
}

func contentItems(v views) (items []grammar.Item) {
	for _, item := range readItems(v) {
		if contents := item.Reply.Result().Objects("contents"); contents != nil {
			item.Value, item.Path = map[string]any(contents[0]), "$.result.contents[0]"
			items = append(items, item)
		}
	}
	return items
}

// settingsItems has those of the list only where they differ, since one mistake is often in both.
func settingsItems(v views) (items []grammar.Item) {
	seen := map[string]bool{}
	for _, item := range slices.AppendSeq(contentItems(v), grammar.ItemsOf(v.listed, steps.EntryItem)) {
		item.Value, item.Path = tree.AsObject(item.Value).Get("_meta", "ui"), item.Path+"._meta.ui"
		if key := item.Place.Subject + tree.Show(item.Value); item.Value != nil && !seen[key] {
			items, seen[key] = append(items, item), true
		}
	}
	return items
}

func selectURIs(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	v, err := viewsOf(c)
	var items []grammar.Item
	linked := map[string]bool{}
	add := func(e inventory.Entry, uri, path string) {
		item := steps.EntryItem(e)
		item.Value, item.Path, linked[uri] = uri, path, true
		items = append(items, item)
	}
	for _, tool := range toolsOf(c) {
		if uri, found := tool.LookupText("_meta", "ui", "resourceUri"); found || linkOf(tool.Object) != "" {
			add(tool, cmp.Or(uri, linkOf(tool.Object)), "$._meta.ui.resourceUri")
		}
	}
	for _, resource := range v.listed {
		if !linked[resource.ID] {
			add(resource, resource.ID, "$.uri")
		}
	}
	return grammar.Selection{Items: slices.Values(items), None: "no tool has a view"}, err
}

func readItems(v views) (items []grammar.Item) {
	for _, reply := range v.reads.Replies {
		if !reply.AsksForInput() {
			item := grammar.ReplyItem(reply, false)
			item.Evidence = reply.Exchange
			items = append(items, item)
		}
	}
	return items
}

func viewPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		grammar.Fixed("is an HTML5 document", "A view's text, or its blob, starts with the doctype. The rest is not validated.", grammar.JSON,
			finding("an HTML5 document, which starts with <!DOCTYPE html>", lackOfDocument)),
		grammar.Fixed("has the URI that was asked for", "A view does.", grammar.JSON, finding("the URI of the request", func(item grammar.Item) []grammar.Flaw {
			if view := tree.AsObject(item.Value); inventory.Named("resource", view.Text("uri")) != item.Place.Subject {
				return flawed(flaw.WrongValue.At(item.Path+".uri"), view.Describe("uri"))
			}
			return nil
		})),
		grammar.Fixed("loads no script or style by a relative address", "By a view's tags, unless it has a <base>.", grammar.JSON, finding("inline code, or a full address", relativeCode)),
		grammar.Fixed("loads only from origins that its CSP declares", "By a view's tags and styles, and the addresses that its scripts spell out where they fetch or import.", grammar.JSON,
			finding("only the origins of _meta.ui.csp", undeclaredOrigins)),
	}
}

func htmlOf(view tree.Object) (text string, found bool) {
	if text, found = view.LookupText("text"); found && (text != "" || !view.Has("blob")) {
		return text, true
	}
	decoded, err := base64.StdEncoding.DecodeString(view.Text("blob"))
	return string(decoded), view.Has("blob") && err == nil
}

var doctype = regexp.MustCompile(`(?is)^(?:\s|<!--.*?-->)*<!doctype\s+html[\s>]`)

func lackOfDocument(item grammar.Item) []grammar.Flaw {
	text, found := htmlOf(tree.AsObject(item.Value))
	switch text = strings.TrimPrefix(text, traffic.ByteOrderMark); {
	case !found:
		return flawed(flaw.Missing.At(item.Path), "neither a text nor a blob in base64")
	case strings.TrimSpace(text) == "":
		return flawed(flaw.WrongFormat.At(item.Path), "an empty view")
	case !doctype.MatchString(text):
		const shown = 40
		return flawed(flaw.WrongFormat.At(item.Path), "one that starts with "+tree.Show(plaintext.Start(strings.TrimSpace(text), shown)))
	}
	return nil
}

func relativeCode(item grammar.Item) []grammar.Flaw {
	text, _ := htmlOf(tree.AsObject(item.Value))
	loads := loadsOf(text)
	if i := slices.IndexFunc(loads, load.isRelative); i >= 0 {
		return flawed(flaw.Missing.At(item.Path), loads[i].what+" from "+tree.Show(loads[i].Path))
	}
	return nil
}

func undeclaredOrigins(item grammar.Item) (flaws []grammar.Flaw) {
	view := tree.AsObject(item.Value)
	settings := view.Object("_meta", "ui")
	if v, _ := viewsOf(item.Case); settings == nil { // hosts fall back on the list
		for _, entry := range v.listed {
			if entry.Subject == item.Place.Subject {
				settings = entry.Object.Object("_meta", "ui")
			}
		}
	}
	text, _ := htmlOf(view)
	for _, load := range loadsOf(text) {
		if !load.isRelative() && !slices.ContainsFunc(settings.Array("csp", load.list), load.isAllowedBy) {
			flaws = append(flaws, grammar.Flaw{
				Key:      flaw.Undeclared.Of(flaw.Digest(load.origin())).At(item.Path + "._meta.ui.csp." + load.list),
				Expected: load.origin() + " in _meta.ui.csp." + load.list, Got: load.what + " from there, which hosts block",
			})
		}
	}
	return flaws
}
