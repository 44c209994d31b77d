package faults

import (
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// list is one of the four paged lists.
type list struct {
	topic  string // starts the names of its faults and rules
	method string
	key    string // the member of the result that holds the entries
}

var (
	toolList     = list{"tools", protocol.MethodListTools, "tools"}
	resourceList = list{"resources", protocol.MethodListResources, "resources"}
	templateList = list{"templates", protocol.MethodListResourceTemplates, "resourceTemplates"}
	promptList   = list{"prompts", protocol.MethodListPrompts, "prompts"}
)

func listFaults() []Fault {
	tools, resources, templates, prompts := toolList, resourceList, templateList, promptList
	all := slices.Concat(
		tools.refusals("tools-list-offered", inLegacy),
		resources.refusals("resources-list-offered", inLegacy),
		prompts.refusals("prompts-list-offered", inLegacy),
		templates.refusals("templates-list-answered", anywhere),
		[]Fault{
			tools.modernRefusal(), resources.modernRefusal(), prompts.modernRefusal(),
			tools.without("input-schema", "inputSchema"),
			tools.misshapen("input-schema-not-object", `Gives a tool an inputSchema of type "array".`,
				setting(calls(tools.method), "array", "result", "tools", "inputSchema", "type")),
			resources.without("uri", "uri"),
			templates.without("uri-template", "uriTemplate"),
			prompts.misshapen("argument-no-name", "Lists a prompt with an argument that has no name.",
				removing(calls(prompts.method), "result", "prompts", "arguments", "name")),
		})
	for _, l := range []list{tools, resources, templates, prompts} {
		all = append(all, l.commonShapeFaults()...)
	}
	return all
}

func (l list) refusals(rule string, where scope) []Fault {
	return []Fault{
		{l.topic + "-list-refused", rule, where,
			"Declares the capability, but answers " + l.method + " with -32601.",
			failing(calls(l.method), server.MethodNotFound(l.method))},
		{l.topic + "-cursor-refused", rule, where,
			"Refuses the cursor that its own " + l.method + " result holds.",
			failing(l.laterPage, server.InvalidParams("Invalid cursor"))},
	}
}

// modernRefusal breaks the rule that takes over in 2026-07-28, where answering is a MUST.
func (l list) modernRefusal() Fault {
	modern := func(c server.Call) bool { return c.Method == l.method && c.Revision.Modern() }
	return Fault{l.topic + "-list-refused-modern", l.topic + "-list-answered", inModern,
		"Answers " + l.method + " with -32601 in 2026-07-28.",
		failing(modern, server.MethodNotFound(l.method))}
}

func (l list) commonShapeFaults() []Fault {
	return []Fault{
		l.misshapen("null-list", "Answers "+l.method+" with null in place of the list.",
			setting(calls(l.method), nil, "result", l.key)),
		l.misshapen("null-cursor", `Sends "nextCursor": null on the last page of `+l.method+".",
			rewrite(calls(l.method), func(_ server.Call, message object) {
				if result, ok := message["result"].(object); ok && result["nextCursor"] == nil {
					result["nextCursor"] = nil
				}
			})),
		l.misshapen("null-description", `Sends "description": null, but not on the first page of `+l.method+".",
			setting(l.laterPage, nil, "result", l.key, "description")),
		l.without("name", "name"),
	}
}

func (l list) without(label, member string) Fault {
	return l.misshapen("no-"+label, "Leaves "+member+" out of an entry of "+l.method+".",
		removing(calls(l.method), "result", l.key, member))
}

func (l list) misshapen(label, does string, m mutator) Fault {
	return Fault{l.topic + "-" + label, l.topic + "-list-shape", anywhere, does, m}
}

func (l list) laterPage(c server.Call) bool {
	var params struct {
		Cursor string `json:"cursor"`
	}
	return c.Method == l.method && c.Bind(&params) == nil && params.Cursor != ""
}
