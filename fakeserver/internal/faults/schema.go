package faults

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

func schemaFaults() []Fault {
	const invalid = "tool-input-schema-valid"
	withOutput := anywhere.from(protocol.Rev20250618)
	return slices.Concat(headerAnnotationFaults(), formatFaults(), []Fault{
		inputFault("schema-properties-array", invalid, anywhere, `"properties": []`),
		argumentFault("schema-required-false", invalid, anywhere, `{"type": "string", "required": false}`),
		argumentFault("schema-bad-type", invalid, anywhere, `{"type": "int"}`),
		argumentFault("schema-old-dialect-unnamed", invalid, anywhere.from(protocol.Rev20251125), `{"type": "number", "minimum": 0, "exclusiveMinimum": true}`),
		argumentFault("schema-dangling-ref", "tool-schema-refs-resolve", anywhere, `{"$ref": "#/$defs/missing"}`),
		argumentFault("schema-external-ref", "tool-schema-self-contained", anywhere, `{"$ref": "https://example.invalid/value.json"}`),
		argumentFault("schema-bad-pattern", "tool-schema-patterns", anywhere, `{"type": "string", "pattern": "^[a-z"}`),
		argumentFault("schema-pattern-inline-flag", "tool-schema-patterns", anywhere, `{"type": "string", "pattern": "(?i)^yes$"}`),
		argumentFault("schema-pattern-python-anchors", "tool-schema-patterns", anywhere, `{"type": "string", "pattern": "\\Ayes\\Z"}`),
		argumentFault("schema-pattern-loose-range", "tool-schema-patterns", anywhere, `{"type": "string", "pattern": "^[\\w-.]+$"}`),
		argumentFault("schema-array-without-items", "tool-schema-array-items", anywhere, `{"type": "array"}`),
		argumentFault("schema-type-array", "tool-schema-type-array", anywhere, `{"type": ["null", "string"]}`),
		argumentFault("schema-empty-enum-value", "tool-schema-enum-empty", anywhere, `{"type": "string", "enum": ["", "all"]}`),
		inputFault("schema-unknown-dialect", "tool-schema-dialect-known", anywhere, `"$schema": "https://example.invalid/dialect"`),
		inputFault("schema-odd-key", "tool-schema-property-keys", anywhere, `"properties": {"filter[name]": {"type": "string"}}`),
		inputFault("schema-root-any-of", "tool-schema-root-combinator", anywhere, `"anyOf": [{"required": ["id"]}, {"required": ["name"]}]`),
		inputFault("schema-ref", "tool-schema-inline", anywhere, `"properties": {"id": {"$ref": "#/$defs/id"}}, "$defs": {"id": {"type": "string"}}`),
		outputFault("output-schema-bad-type", "tool-output-schema-valid", withOutput, `"properties": {"value": {"type": "float"}}`),
		outputFault("output-schema-dangling-ref", "tool-schema-refs-resolve", withOutput, `"properties": {"value": {"$ref": "#/$defs/missing"}}`),
		outputFault("output-schema-draft-07", "tool-output-schema-draft-07", withOutput, `"$schema": "http://json-schema.org/draft-07/schema#"`),
	})
}

func headerAnnotationFaults() []Fault {
	const rule = "tool-header-annotation-valid"
	return []Fault{
		argumentFault("annotation-empty", rule, inModern, `{"type": "string", "x-mcp-header": ""}`),
		argumentFault("annotation-not-token", rule, inModern, `{"type": "string", "x-mcp-header": "My Value"}`),
		argumentFault("annotation-on-number", rule, inModern, `{"type": "number", "x-mcp-header": "Value"}`),
		argumentFault("annotation-unsafe-integer", rule, inModern, `{"type": "integer", "minimum": 1e18, "x-mcp-header": "Value"}`),
		argumentFault("annotation-in-items", rule, inModern, `{"type": "array", "items": {"type": "string", "x-mcp-header": "Value"}}`),
		inputFault("annotation-twice", rule, inModern,
			`"properties": {"a": {"type": "string", "x-mcp-header": "Value"}, "b": {"type": "string", "x-mcp-header": "VALUE"}}`),
		inputFault("annotation-on-secret", "tool-header-not-secret", inModern, `"properties": {"api_key": {"type": "string", "x-mcp-header": "Key"}}`),
	}
}

func argumentFault(name, rule string, where scope, schema string) Fault {
	return Fault{name, rule, where, "Lists a tool with an argument whose schema is " + schema + ".",
		listingLast(object{"name": "extra", "inputSchema": objectSchemaWith(`"properties": {"value": ` + schema + `}`)})}
}

func inputFault(name, rule string, where scope, keywords string) Fault {
	return Fault{name, rule, where, "Lists a tool whose inputSchema has " + keywords + ".",
		listingLast(object{"name": "extra", "inputSchema": objectSchemaWith(keywords)})}
}

func outputFault(name, rule string, where scope, keywords string) Fault {
	return Fault{name, rule, where, "Lists a tool whose outputSchema has " + keywords + ".",
		listingLast(object{"name": "extra", "inputSchema": object{"type": "object"}, "outputSchema": objectSchemaWith(keywords)})}
}

func objectSchemaWith(keywords string) jsontext.Value {
	return jsontext.Value(`{"type": "object", ` + keywords + `}`)
}

// listingLast adds a tool to the last page of the list, and does not serve it.
func listingLast(extra object) mutator {
	return rewrite(calls(protocol.MethodListTools), func(_ server.Call, message object) {
		result, _ := message["result"].(object)
		if tools, ok := result["tools"].([]any); ok && result["nextCursor"] == nil {
			result["tools"] = append(tools, extra)
		}
	})
}
