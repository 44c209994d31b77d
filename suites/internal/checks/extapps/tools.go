package extapps

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
	"github.com/mcpconform/mcp-conform/suites/internal/symptom"
)

func isForModel(tool tree.Object) bool {
	visibility, stated := tool.Get("_meta", "ui", "visibility").([]any)
	return !stated || slices.Contains(visibility, "model")
}

func toolSubjects() []grammar.Subject {
	return []grammar.Subject{
		{
			Term: grammar.Term{Phrase: "tool of an app", Help: `Each with "ui" or "ui/resourceUri" in its _meta, as listed to a host that declares the Apps extension.`, Traits: working},
			Has:  grammar.JSON,
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				var tools []inventory.Entry
				for _, tool := range toolsOf(c) {
					if c.JudgeSubject(tool.Subject); isOfApp(tool.Object) {
						tools = append(tools, tool)
					}
				}
				return grammar.Selection{Items: grammar.ItemsOf(tools, steps.EntryItem), None: "no tool belongs to an app"}, nil
			},
		},
		{
			Term: grammar.Term{Phrase: "result for a view", Help: "That of each tool that the run may call, that has a view and that the model sees, for such a host.", Traits: working},
			Has:  grammar.JSON | grammar.Message, Select: selectResults,
		},
	}
}

func selectResults(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	calls, err := c.Exercise().Calls(c.Ctx)
	calls = slices.DeleteFunc(slices.Clone(calls), func(call exercise.Call) bool {
		return call.Plain || linkOf(call.Tool.Object) == "" || !isForModel(call.Tool.Object) || !call.IsSuccess() && !call.IsToolError()
	})
	none := "no tool that has a view gave a result"
	if slices.ContainsFunc(toolsOf(c), func(e inventory.Entry) bool {
		return linkOf(e.Object) != "" && !e.IsReadOnly() && c.Offered().WhyNotCalled(e) != ""
	}) {
		none += "; --call-tools all calls those that are not marked read-only"
	}
	return grammar.Selection{None: none, Items: grammar.ItemsOf(calls, func(call exercise.Call) grammar.Item {
		item := grammar.ReplyItem(call.Reply, false)
		item.Evidence = call.Exchange
		return item
	})}, err
}

func toolPredicates() []grammar.Predicate {
	predicate := func(phrase, help string, looks grammar.Aspect, wants string, look func(grammar.Item) []grammar.Flaw) grammar.Predicate {
		p := grammar.Fixed(phrase, help, looks, finding(wants, look))
		p.Traits = working
		return p
	}
	return []grammar.Predicate{
		predicate("has content that says something", "A tool's result has a block other than blank text, or a link to a view.", grammar.Message, "content that the model can use",
			func(item grammar.Item) []grammar.Flaw { return lackOfContent(item.Reply.Result()) }),
		predicate("has any flat link in _meta.ui too", `What its _meta has under "ui/resourceUri" is also its _meta.ui.resourceUri.`, grammar.JSON, "the same link in both places", lackOfNestedLink),
		predicate("works for a host without views", "Such a host is given the tool or some other in its place, and a call that succeeds with the view does so without.", grammar.JSON,
			"a tool that works without its view", lackOfFallback),
		predicate("is offered so only to a host with views", `A host that has not declared the extension gets the tool without "ui" in its _meta, or not at all.`, grammar.JSON,
			"_meta.ui only for a host that declares the extension", func(item grammar.Item) []grammar.Flaw {
				switch tool, _ := plainTool(item); {
				case !isOfApp(tool.Object):
					return nil
				case !isForModel(tool.Object):
					return flawed(flaw.Unexpected.At("$._meta.ui.visibility"), "a tool for the view alone, which any other host offers to its model")
				}
				return flawed(flaw.Undeclared.At("$._meta.ui"), "the same for any host")
			}),
	}
}

func lackOfNestedLink(item grammar.Item) []grammar.Flaw {
	meta := tree.AsObject(item.Value).Object("_meta")
	flat := meta.Text(flatLink)
	if flat == "" || flat == meta.Text("ui", "resourceUri") {
		return nil
	}
	return []grammar.Flaw{{Key: flaw.WrongValue.At("$._meta.ui.resourceUri"), Expected: tree.Show(flat) + `, as under "` + flatLink + `"`, Got: meta.Describe("ui", "resourceUri")}}
}

func lackOfContent(result tree.Object) []grammar.Flaw {
	says := func(block tree.Object) bool {
		isView := strings.HasPrefix(block.Text("uri"), "ui://") || strings.HasPrefix(block.Text("resource", "uri"), "ui://")
		return !isView && (block.Text("type") != "text" || strings.TrimSpace(block.Text("text")) != "")
	}
	if slices.ContainsFunc(result.Objects("content"), says) {
		return nil
	}
	return flawed(flaw.Missing.At("$.result.content"), "none: only the view could show this result")
}

// plainTool returns the tool that an item is, as it is listed to a host that declares nothing, and that whole list.
func plainTool(item grammar.Item) (inventory.Entry, *inventory.Listing) {
	listed, err := item.Case.Offered().Offered(item.Case.Ctx, protocol.MethodListTools)
	if err != nil {
		return inventory.Entry{}, new(inventory.Listing)
	}
	tool, _ := listed.Find(tree.AsObject(item.Value).Text("name"))
	return tool, listed
}

func lackOfFallback(item grammar.Item) []grammar.Flaw {
	c := item.Case
	if own := tree.AsObject(item.Value); linkOf(own) == "" || !isForModel(own) {
		return nil
	}
	tool, listed := plainTool(item)
	if !tool.HasID {
		isStandIn := func(e inventory.Entry) bool {
			return !slices.ContainsFunc(toolsOf(c), func(other inventory.Entry) bool { return other.Is(e.ID) })
		}
		if slices.ContainsFunc(listed.Entries, isStandIn) {
			return nil
		}
		return flawed(flaw.Missing, "no tool at all for a host that has not declared the extension")
	}
	calls, _ := c.Exercise().Calls(c.Ctx) // without any, only the list is judged
	i := slices.IndexFunc(calls, func(call exercise.Call) bool { return call.Tool.Subject == tool.Subject && !call.Plain })
	if i < 0 || !calls[i].IsSuccess() || lackOfContent(calls[i].Result()) != nil {
		return nil
	}
	return callWithoutViews(c, tool, calls[i])
}

// callWithoutViews repeats a call that has succeeded, from the connection that declares nothing.
func callWithoutViews(c *judge.Case, tool inventory.Entry, with exercise.Call) []grammar.Flaw {
	if tree.Show(tool.Get("inputSchema")) != tree.Show(with.Tool.Get("inputSchema")) || !tool.IsReadOnly() && !tool.Hints("idempotentHint") {
		return nil // a failure might be about the arguments, or about the second time
	}
	reply, err := c.Run.Conn(c.Ctx).Ask(c.Offered().CallRequest(tool, with.Tool.Full))
	switch {
	case err != nil, reply.Response == nil, reply.AsksForInput():
		return nil
	case reply.IsSuccess():
		return lackOfContent(reply.Result())
	}
	wanted := reply.Response.Body.Object("error", "data", "requiredCapabilities")
	if wanted != nil && !wanted.Has("extensions", protocol.ExtensionApps) || symptom.NeedsClient(symptom.Text(reply.Response)) && !mentionsViews.MatchString(symptom.Text(reply.Response)) {
		return nil
	}
	return flawed(judge.OutcomeOf(reply), reply.String())
}

var mentionsViews = regexp.MustCompile(`(?i)\b(ui|apps?|views?)\b`)
