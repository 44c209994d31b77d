package resources

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func contentsMatchURI(c *judge.Case) error {
	var t judge.Tally
	for _, reply := range c.Replies {
		asked, contents := reply.Sent.Params.Text("uri"), reply.Result().Objects("contents")
		if !slices.ContainsFunc(contents, hasURI) {
			continue
		}
		if t.SeeSubject(reply.Sent.Subject); !slices.ContainsFunc(contents, func(item tree.Object) bool { return isAtOrBelow(item.Text("uri"), asked) }) {
			t.Add(reply.Exchange, flaw.WrongValue.At("$.result.contents[*].uri").In(reply.Sent.Subject), "contents with that URI", "contents of "+contents[0].Describe("uri"))
		}
	}
	return c.Conclude(t, "no resource could be read")
}

func hasURI(item tree.Object) bool {
	_, found := item.LookupText("uri")
	return found
}

// isAtOrBelow takes a path, a query or a fragment for a part of the resource, and a longer name for another one.
func isAtOrBelow(uri, parent string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(uri), strings.ToLower(strings.TrimSuffix(parent, "/")))
	return found && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
}

func readUnknown(c *judge.Case, uri string) error {
	for _, e := range c.Inventory().EntriesIfAny(c.Ctx, protocol.MethodListResourceTemplates) {
		if inventory.MayExpandTo(e.ID, uri) {
			return scenario.Skip("a template may match the URI")
		}
	}
	request := inventory.ReadRequest(uri)
	request.MayBeSlow = false
	return c.Send(request)
}

func readUnknownNeighbour(c *judge.Case) error {
	neighbour, found := c.Inventory().FirstNamed(c.Ctx, protocol.MethodListResources)
	if !found || strings.HasPrefix(neighbour.ID, "http") {
		return cmp.Or(c.Inventory().ListFailure(c.Ctx, protocol.MethodListResources), scenario.Skip("the server lists no resource"))
	}
	if err := readUnknown(c, neighbour.ID+inventory.UnknownSuffix); err != nil {
		return err
	}
	return scenario.Given(len(c.Reply().Result().Array("contents")) == 0, "the server has resources that it does not list")
}
