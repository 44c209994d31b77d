// Package sdks tells which SDK a server is built on, and which findings come with that SDK.
package sdks

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Build is what a server is made of. The zero value is a server that was not recognized.
type Build struct {
	SDK features.SDK
	// OwnHandlers is set if the author's code, and not the SDK's registry, looks tools, prompts and resources up.
	OwnHandlers bool
}

// Server is the one to recognize.
type Server struct {
	// Opening is its reply to initialize or server/discover.
	Opening probe.Reply
	Ask     func(probe.Request) probe.Reply
	// MayCall allows the call of a tool that does not exist.
	MayCall bool
}

const (
	unknownMethod = "mcp-conform/unknown"
	unknownName   = "mcp-conform-unknown"
)

// Recognize goes by the words with which each SDK refuses a request, since authors cannot set those, and never by serverInfo.
// It takes two marks to be sure. Only a server that has shown the first gets more than one request.
func Recognize(s Server) Build {
	if s.Opening.Result() == nil {
		return Build{}
	}
	refusal := s.Ask(probe.Request{Method: unknownMethod})
	switch words := wordsOf(refusal); {
	case words == "Method not found" && bytes.HasPrefix(s.Opening.Response.Raw, []byte(`{"result":`)):
		return s.typeScript()
	case words == "Invalid request parameters" && refusal.Response.Body.Get("error", "data") == any(""):
		return s.python()
	case strings.Contains(words, `method not found: "`+unknownMethod), strings.Contains(words, `JSON RPC not handled: "`+unknownMethod):
		return buildIf(strings.Contains(s.refusalOfCursor(), " into a *mcp.List"), features.GoSDK)
	case words == "Method "+unknownMethod+" not found":
		return buildIf(strings.Contains(s.refusalOfCursor(), "of type mcp.Cursor"), features.MCPGo)
	}
	return Build{}
}

func buildIf(sure bool, sdk features.SDK) Build {
	if !sure {
		return Build{}
	}
	return Build{SDK: sdk}
}

// wordsOf returns the message of an error, the text of a result with isError, or the body of an HTTP error.
func wordsOf(reply probe.Reply) string {
	switch {
	case reply.Response == nil:
		return reply.Body
	case reply.Response.IsError():
		return reply.Response.Body.Text("error", "message")
	}
	if blocks := reply.Response.Result().Objects("content"); reply.Response.IsToolError() && blocks != nil {
		return blocks[0].Text("text")
	}
	return ""
}

func (s Server) capabilities() tree.Object { return s.Opening.Result().Object("capabilities") }

// refusalOfCursor asks for a list with a number as its cursor, which an SDK turns away before any handler sees it.
func (s Server) refusalOfCursor() string {
	i := slices.IndexFunc(inventory.OfferLists, func(list string) bool { return s.capabilities().Declares(inventory.Kinds[list].Capability) })
	return wordsOf(s.Ask(probe.Request{Method: inventory.OfferLists[max(i, 0)], Params: tree.Object{"cursor": 0}}))
}

func (s Server) refusalOfUnknown(method string) string {
	return wordsOf(s.Ask(probe.Request{Method: method, Params: tree.Object{"name": unknownName, "arguments": tree.Object{}}}))
}

// typeScript tells the versions apart by what stands before the issues that their validator lists.
func (s Server) typeScript() (build Build) {
	switch before, issues, _ := strings.Cut(s.refusalOfCursor(), "[\n"); {
	case !strings.Contains(issues, `"invalid_type"`) || !strings.Contains(issues, `"cursor"`):
		return Build{}
	case before == "":
		build.SDK = features.TypeScript1
	case strings.HasPrefix(before, "Invalid params for "):
		build.SDK = features.TypeScript2
	default:
		return Build{}
	}
	// McpServer declares listChanged for all that it has, and words this refusal itself.
	if tools := s.capabilities().Object("tools"); tools != nil {
		if build.OwnHandlers = tools.Get("listChanged") != any(true); !build.OwnHandlers && s.MayCall {
			prefix, isItsOwn := strings.CutSuffix(s.refusalOfUnknown(protocol.MethodCallTool), "Tool "+unknownName+" not found")
			if build.OwnHandlers = !isItsOwn; isItsOwn && prefix == "" {
				build.SDK = features.TypeScript2 // 2.0 lists issues as 1.x does, but has no "MCP error" ahead of a message
			}
		}
	}
	return build
}

// python tells fastmcp from the SDK that it is built on. Both have handlers for prompts, whether or not there are any.
func (s Server) python() Build {
	declared := s.capabilities()
	if !declared.Declares("prompts") || !declared.Declares("resources") || !declared.Declares("tools") {
		return Build{SDK: features.Python, OwnHandlers: true}
	}
	switch words := s.refusalOfUnknown(protocol.MethodGetPrompt); {
	case words == "Unknown prompt: '"+unknownName+"'":
		return Build{SDK: features.FastMCP}
	case declared.Get("tools", "listChanged") == any(true): // fastmcp 2 and the SDK's low-level server both may
		return Build{}
	default:
		return Build{SDK: features.Python, OwnHandlers: words != "Unknown prompt: "+unknownName}
	}
}
