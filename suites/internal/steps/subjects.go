package steps

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func replySubjects() []grammar.Subject {
	return []grammar.Subject{
		{
			Term: grammar.Term{Phrase: "reply", Help: `What came back for the latest step that sent something. "$" is the whole response.`, Traits: looksAtReply},
			Has:  grammar.JSON | grammar.Message | grammar.HTTP,
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				if c.Custom && c.Replies == nil {
					return grammar.Selection{}, errNothingSent
				}
				return grammar.Selection{Items: slices.Values(replyItems(c)), None: "no reply came in time, or small enough to keep"}, nil
			},
		},
		{
			Term: grammar.Term{Phrase: "{path} in a {subject}", Help: `Each value at that path, which is then "$".`},
			Has:  grammar.JSON, Select: selectValues,
		},
		{Term: grammar.Term{Phrase: "{path} in an {subject}", Help: "The same."}, Has: grammar.JSON, Select: selectValues},
		{Term: grammar.Term{Phrase: "{path} in the {subject}", Help: "The same."}, Has: grammar.JSON, Select: selectValues},
	}
}

func replyItems(c *judge.Case) (items []grammar.Item) {
	for _, reply := range c.Replies {
		item := grammar.ReplyItem(reply, c.Custom)
		if item.Case = c; len(c.Replies) > 1 && reply.Exchange != nil {
			item.Evidence = reply.Exchange // of one reply, the steps that led to it are evidence too
		}
		if reply.Exchange != nil && reply.Exchange == judge.PerCase[namedList](c).exchange {
			item.Listed = reply.Exchange.Name()
		}
		items = append(items, item)
	}
	return items
}

func selectValues(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) {
	selection, err := args[1].Selector.All(c)
	if err != nil || selection.IsEmpty() {
		return selection, err
	}
	selection.None = fmt.Sprintf("no %s has %s", args[1].Written, args[0].Written)
	return selection.Expand(func(holder grammar.Item) []grammar.Item {
		if selection.List == nil {
			c.Judge(holder.Place) // one without such a value cannot have the flaw
		}
		return holder.Each(args[0].Paths[0])
	}), nil
}

func listSubjects() (subjects []grammar.Subject) {
	for _, method := range inventory.OfferLists {
		noun := inventory.Kinds[method].Noun
		subjects = append(subjects, grammar.Subject{
			Term: grammar.Term{Phrase: noun, Help: "Each entry of " + method + "."}, Has: grammar.JSON, Variable: noun,
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				l, err := c.Inventory().Offered(c.Ctx, method)
				if err != nil {
					return grammar.Selection{}, err
				}
				return entries(l), nil
			},
		}, grammar.Subject{
			Term: grammar.Term{Phrase: noun + " {string}", Help: "That entry, which has to be listed."}, Has: grammar.JSON,
			Select: func(c *judge.Case, args []grammar.Arg) (grammar.Selection, error) {
				l, entry, err := find(c, method, args[0].Text)
				if err != nil || !entry.HasID {
					return grammar.Selection{}, cmp.Or(err, notListed(l, args[0].Text))
				}
				return grammar.Only(EntryItem(entry)), nil
			},
		})
	}
	needsList := scenario.Traits{Needs: []scenario.Fact{Listed}}
	return append(subjects, grammar.Subject{
		Term: grammar.Term{Phrase: "entry", Help: "Each entry of the list that the scenario has read.", Traits: needsList}, Has: grammar.JSON,
		Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) { return entries(ListingOf(c)), nil },
	}, grammar.Subject{
		Term: grammar.Term{Phrase: "page", Help: "Each reply in that list.", Traits: needsList}, Has: grammar.JSON | grammar.Message | grammar.HTTP,
		Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
			l := ListingOf(c)
			var pages []grammar.Item
			for i, page := range l.Pages {
				item := grammar.ReplyItem(conns.Reply{Reply: page, Sent: conns.Request{Subject: l.Method}}, false)
				if i > 0 {
					item.Detail, item.Name = "later-page", fmt.Sprintf("page %d", i+1) // its number changes with the length of the list
				}
				pages = append(pages, item)
			}
			return grammar.Selection{Items: slices.Values(pages)}, nil
		},
	})
}

// EntryItem returns an entry of a list as an item.
func EntryItem(e inventory.Entry) grammar.Item {
	return grammar.Item{Value: map[string]any(e.Object), Path: "$", Place: flaw.Place{Subject: e.Subject}, Evidence: e.Page.Exchange}
}

func entries(l *inventory.Listing) grammar.Selection {
	return grammar.Selection{Items: grammar.ItemsOf(l.Entries, EntryItem), List: l, None: "the server lists no " + l.Noun}
}
