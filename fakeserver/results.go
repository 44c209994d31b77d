package fakeserver

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// alreadySent is what a method returns when it has responded by itself.
type alreadySent struct{}

func textBlock(text string) object { return object{"type": "text", "text": text} }

func (s *Server) textResult(c call, text string) object {
	switch c.Method {
	case protocol.MethodGetPrompt:
		result := object{"messages": []object{{"role": protocol.RoleUser, "content": textBlock(text)}}}
		if p, _ := find(s.content.Load().prompts, c.subject()); p.Description != "" {
			result["description"] = p.Description
		}
		return result
	case protocol.MethodReadResource:
		return readResult(resourceContents{URI: c.subject(), MIMEType: "text/plain", Text: &text})
	default:
		return object{"content": []object{textBlock(text)}}
	}
}

func structuredResult(value jsontext.Value, revision protocol.Revision) object {
	result := object{"content": []object{textBlock(string(value))}}
	if revision.Modern() || revision >= protocol.Rev20250618 && value.Kind() == '{' {
		result["structuredContent"] = value
	}
	return result
}

func toolError(message string) object {
	return object{"content": []object{textBlock(message)}, "isError": true}
}

func emptyResult(method string) object {
	if method == protocol.MethodGetPrompt {
		return object{"messages": []any{}}
	}
	return object{"content": []any{}}
}
