package lifecycle

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

func declaredMember() grammar.Subject {
	return grammar.Subject{
		Term: grammar.Term{Phrase: "declared {string}", Help: `That member of the result of "initialize" or "server/discover", such as "serverInfo" or "instructions".`},
		Has:  grammar.JSON, Select: selectDeclared,
	}
}

func selectDeclared(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) {
	path, err := jsonmatch.ParsePath(jsonmatch.Member("$.result", args[0].Text))
	if err = cmp.Or(err, c.Unusable()); err != nil {
		return grammar.Selection{}, err
	}
	opening := c.Opening
	if client := c.Conn.Current(); c.Custom && client != nil && client.Opened().Result() != nil {
		opening = client.Opened() // the server may have been started again
	}
	c.Cite(opening)
	item := grammar.ReplyItem(conns.Reply{Reply: opening}, c.Custom).At(path)
	isMalformed := func(f shapes.Flaw) bool { return f.Kind == shapes.Structure && f.Key.Path == item.Path }
	if !c.Custom && slices.ContainsFunc(observed.Shape(c.Revision, opening.Response).Flaws, isMalformed) {
		blocked := scenario.BlockedError{By: "initialize-shape", Reason: "the result's " + args[0].Text + " cannot be read"}
		if c.Revision.Modern() {
			blocked.By = "discover-shape"
		}
		return grammar.Selection{}, blocked
	}
	return grammar.Only(item), nil
}
