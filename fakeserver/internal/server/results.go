package server

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// AlreadySent is what a method returns when it has responded by itself.
type AlreadySent struct{}

// TextBlock makes a content block of text.
func TextBlock(text string) map[string]any { return object{"type": "text", "text": text} }

// TextResult makes a result of one text, in the shape of the call's method.
func (s *Server) TextResult(c Call, text string) map[string]any {
	switch c.Method {
	case protocol.MethodGetPrompt:
		result := object{"messages": []object{{"role": protocol.RoleUser, "content": TextBlock(text)}}}
		if p, _ := Find(s.Content.Load().Prompts, c.Subject()); p.Description != "" {
			result["description"] = p.Description
		}
		return result
	case protocol.MethodReadResource:
		return readResult(resourceContents{URI: c.Subject(), MIMEType: "text/plain", Text: &text})
	default:
		return object{"content": []object{TextBlock(text)}}
	}
}

// StructuredResult makes a tool result with value as text, and as structured content where the revision allows it.
func StructuredResult(value jsontext.Value, revision protocol.Revision) map[string]any {
	result := object{"content": []object{TextBlock(string(value))}}
	if revision.Modern() || revision >= protocol.Rev20250618 && value.Kind() == '{' {
		result["structuredContent"] = value
	}
	return result
}

// ToolError makes a tool result with isError.
func ToolError(message string) map[string]any {
	return object{"content": []object{TextBlock(message)}, "isError": true}
}

// EmptyResult makes a result of prompts/get or tools/call that holds nothing.
func EmptyResult(method string) map[string]any {
	if method == protocol.MethodGetPrompt {
		return object{"messages": []any{}}
	}
	return object{"content": []any{}}
}

// object is a JSON object as a tree.
type object = map[string]any

// members is a JSON object whose values stay as they were written.
type members = map[string]jsontext.Value
