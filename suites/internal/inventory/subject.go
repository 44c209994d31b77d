package inventory

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
)

// What a probe asks for in order to get "not found": a URI, and an end for a listed one.
const (
	UnknownURI    = "mcp-conform://unknown.invalid/resource"
	UnknownSuffix = "-mcp-conform-missing"
)

// Named returns the subject of a finding, such as `tool "search"`.
func Named(noun, name string) string { return noun + " " + strconv.Quote(name) }

// Every is the subject that stands for all tools, or whatever the noun is.
func Every(noun string) string { return noun + " *" }

// NounOf returns "tool" for `tool "search"`, and nothing for a subject that is no entry of a list.
func NounOf(subject string) string {
	noun, _, _ := strings.Cut(subject, " ")
	if slices.ContainsFunc(OfferLists, func(method string) bool { return Kinds[method].Noun == noun }) {
		return noun
	}
	return ""
}

// SubjectOf names the tool, resource or prompt that a call is about, if any.
func SubjectOf(call *traffic.Call) string {
	if call == nil {
		return ""
	}
	switch call.Method {
	case protocol.MethodCallTool:
		return Named("tool", call.Params().Text("name"))
	case protocol.MethodGetPrompt:
		return Named("prompt", call.Params().Text("name"))
	case protocol.MethodReadResource:
		uri := call.Params().Text("uri")
		if strings.HasSuffix(uri, UnknownSuffix) {
			uri = UnknownURI // which resource it is beside depends on the order of the list
		}
		return Named("resource", uri)
	}
	return ""
}

// MayExpandTo goes by what stands before the template's first variable.
func MayExpandTo(template, uri string) bool {
	literal, _, varies := strings.Cut(template, "{")
	return uri == literal || varies && strings.HasPrefix(uri, literal)
}
