package compat_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/suites/internal/compat"
)

// holding is the schema of an object with the one member "a".
func holding(member string) string { return `{"type": "object", "properties": {"a": ` + member + `}}` }

func expectChanges(direction compat.Direction, wrap func(string) string) func(before, after string, want ...string) {
	return func(before, after string, want ...string) {
		GinkgoHelper()
		Expect(lines(compare(wrap(before), wrap(after), direction))).To(Equal(append([]string{}, want...)))
	}
}

func whole(schema string) string { return schema }

func titled(before, after string, _ ...string) string {
	return strings.Join(strings.Fields(before+" → "+after), " ")
}

const (
	cat = `{"type": "object", "required": ["kind"], "properties": {"kind": {"const": "cat"}, "lives": {"type": "integer"}}}`
	dog = `{"type": "object", "required": ["kind"], "properties": {"kind": {"const": "dog"}, "barks": {"type": "boolean"}}}`
)

// either is a union of two objects that are told apart by "by", each with one more member.
func either(mail, sms string) string {
	const variant = `{"type": "object", "required": ["by"], "properties": {"by": {"const": %q}, %s}}`
	return `{"oneOf": [` + fmt.Sprintf(variant, "mail", mail) + `, ` + fmt.Sprintf(variant, "sms", sms) + `]}`
}

var _ = DescribeTable("An argument that is only written in another way has not changed", func(one, other string) {
	for _, direction := range []compat.Direction{compat.Input, compat.Output} {
		Expect(lines(compare(holding(one), holding(other), direction))).To(BeEmpty())
		Expect(lines(compare(holding(other), holding(one), direction))).To(BeEmpty())
	}
},
	func(one, other string) string { return titled(one, other) },
	Entry(nil, `{"type": ["string", "null"]}`, `{"anyOf": [{"type": "null"}, {"type": "string"}], "default": null, "title": "A"}`),
	Entry(nil, `{"const": "x"}`, `{"type": "string", "enum": ["x"]}`),
	Entry(nil, `{"enum": ["x", "y"]}`, `{"oneOf": [{"const": "y"}, {"const": "x"}]}`),
	Entry(nil, `{"enum": [1, 2, 3]}`, `{"type": "integer", "minimum": 1, "exclusiveMaximum": 4}`),
	Entry(nil, `{"type": "boolean"}`, `{"enum": [false, true]}`),
	Entry(nil, `{"type": "integer", "exclusiveMinimum": 0}`, `{"type": "integer", "minimum": 1.0}`),
	Entry(nil, `{"type": "integer"}`, `{"type": "integer", "minimum": -9007199254740991, "maximum": 9007199254740991}`),
	Entry(nil, `{"type": "integer"}`, `{"type": "number", "multipleOf": 1}`),
	Entry(nil, `{"type": "string", "minLength": 2}`, `{"allOf": [{"type": "string"}, {"minLength": 2}]}`),
	Entry(nil, `{"type": "string"}`, `{"anyOf": [{"not": {}}, {"type": "string", "minLength": 0}]}`),
	Entry(nil, `{"type": "string", "pattern": "^\\d{2}$"}`, `{"type": "string", "pattern": "^[0-9][0-9]$", "maxLength": 2}`),
	Entry(nil, `{"type": "string", "format": "uri"}`, `{"type": "string", "format": "uri", "minLength": 1}`),
	Entry(nil, `{"type": "array"}`, `{"type": "array", "items": {}}`),
	Entry(nil, `{"type": "array", "items": [{"type": "string"}], "additionalItems": false}`, `{"type": "array", "prefixItems": [{"type": "string"}], "maxItems": 1}`),
	Entry(nil, `{"type": "object"}`, `{"type": "object", "additionalProperties": {}, "propertyNames": {"type": "string"}}`),
	Entry(nil, `{"anyOf": [`+cat+`, `+dog+`]}`, `{"oneOf": [`+dog+`, `+cat+`], "discriminator": {"propertyName": "kind"}}`),
	Entry(nil, `{"properties": {"b": {}}, "additionalProperties": false}`, `{"allOf": [{"properties": {"b": true}}], "unevaluatedProperties": false}`),
	Entry(nil, `{"dependencies": {"b": ["c"]}}`, `{"dependentRequired": {"b": ["c"]}}`),
	Entry(nil, `{"description": "One.\n    Two."}`, `{"description": "One.\nTwo.\n"}`),
)

var _ = DescribeTable("A changed argument", expectChanges(compat.Input, holding),
	titled,
	Entry(nil, `{"type": "string"}`, `{"type": "integer"}`, `FAIL $.a no longer takes a string, and now takes an integer: {"a":"test"}`),
	Entry(nil, `{"type": ["string", "null"]}`, `{"type": "string"}`, `FAIL $.a no longer takes null: {"a":null}`),
	Entry(nil, `{"type": "string"}`, `{"type": ["string", "null"]}`, `ok $.a now also takes null`),
	Entry(nil, `{"type": "number"}`, `{"type": "integer"}`, `FAIL $.a no longer takes a fraction: {"a":0.5}`),
	Entry(nil, `{"enum": ["x", "y"]}`, `{"enum": ["x", "z"]}`, `FAIL $.a no longer takes "y", and now takes "z": {"a":"y"}`),
	Entry(nil, `{"type": "string"}`, `{"enum": ["x", "y"]}`, `FAIL $.a no longer takes other values than "x" or "y": {"a":"test"}`),
	Entry(nil, `{"type": "integer", "maximum": 100}`, `{"type": "integer", "maximum": 50}`, `FAIL $.a no longer takes numbers above 50: {"a":51}`),
	Entry(nil, `{"type": "number", "minimum": 0}`, `{"type": "number", "exclusiveMinimum": 0}`, `FAIL $.a no longer takes 0 or numbers below it: {"a":0}`),
	Entry(nil, `{"type": "number", "maximum": 0.3}`, `{"type": "number", "maximum": 0.25}`, `FAIL $.a no longer takes numbers above 0.25: {"a":0.3}`),
	Entry(nil, `{"type": "integer", "maximum": 9007199254740993}`, `{"type": "integer", "maximum": 9007199254740992}`,
		`FAIL $.a no longer takes numbers above 9007199254740992: {"a":9007199254740993}`),
	Entry(nil, `{"const": 9007199254740993}`, `{"const": 9007199254740992}`, `FAIL $.a no longer takes 9007199254740993, and now takes 9007199254740992: {"a":9007199254740993}`),
	Entry(nil, `{"multipleOf": 0.1}`, `{"multipleOf": 0.2}`, `FAIL $.a no longer takes numbers that are no multiple of 0.2: {"a":0.1}`),
	Entry(nil, `{"type": "string"}`, `{"type": "string", "minLength": 1}`, `FAIL $.a no longer takes an empty string: {"a":""}`),
	Entry(nil, `{"maxLength": 9}`, `{"maxLength": 3}`, `FAIL $.a no longer takes strings longer than 3 characters: {"a":"aaaa"}`),
	Entry(nil, `{"maxLength": 1000000}`, `{"maxLength": 500000}`, `FAIL $.a no longer takes strings longer than 500000 characters`),
	Entry(nil, `{"pattern": "^[a-z0-9]+$"}`, `{"pattern": "^[a-z]+$"}`, `FAIL $.a no longer takes strings that do not match "^[a-z]+$": {"a":"1"}`),
	Entry(nil, `{"pattern": "^[a-z]+$"}`, `{"pattern": "^[a-z0-9]+$"}`, `ok $.a now also takes strings that do not match "^[a-z]+$"`),
	Entry(nil, `{"pattern": "^(?!x)a"}`, `{"pattern": "^(?!y)a"}`, `WARN $.a may no longer take strings that do not match "^(?!y)a"`),
	Entry(nil, `{"type": "string"}`, `{"type": "string", "format": "email"}`, `WARN $.a may no longer take strings that lack the format "email"`),
	Entry(nil, `{"format": "uuid"}`, `{"format": "uuid", "pattern": "^[0-9a-f-]{36}$"}`, `WARN $.a may no longer take strings that do not match "^[0-9a-f-]{36}$"`),
	Entry(nil, `{"items": {"enum": [1, 2]}}`, `{"items": {"const": 1}}`, `FAIL $.a[*] no longer takes 2: {"a":[2]}`),
	Entry(nil, `{"type": "array"}`, `{"type": "array", "minItems": 1}`, `FAIL $.a no longer takes an empty array: {"a":[]}`),
	Entry(nil, `{"items": {"type": "boolean"}}`, `{"items": {"type": "boolean"}, "maxItems": 1}`, `FAIL $.a no longer takes arrays of more than 1 item: {"a":[true,true]}`),
	Entry(nil, `{"items": {"type": "boolean"}}`, `{"items": {"type": "boolean"}, "uniqueItems": true}`, `FAIL $.a no longer takes arrays with the same item twice: {"a":[true,true]}`),
	Entry(nil, `{"additionalProperties": {"type": ["string", "null"]}}`, `{"additionalProperties": {"type": "string"}}`, `FAIL $.a.* no longer takes null: {"a":{"extra":null}}`),
	Entry(nil, `{"oneOf": [`+cat+`, `+dog+`]}`, cat, `FAIL $.a no longer takes an object whose "kind" is "dog": {"a":{"kind":"dog"}}`),
	Entry(nil, `{"anyOf": [`+cat+`, `+dog+`]}`, `{"anyOf": [`+cat+`, `+strings.Replace(cat, "cat", "cow", 1)+`]}`,
		`FAIL $.a no longer takes an object whose "kind" is "dog": {"a":{"kind":"dog"}}`, `ok $.a now also takes an object whose "kind" is "cow"`),
	Entry(nil, either(`"to": {}`, `"to": {}`), either(`"to": {}`, `"cc": {}`), `FAIL $.a.to is gone from an object whose "by" is "sms"`, `ok $.a.cc is new`),
	Entry(nil, either(`"to": `+dog, `"to": `+dog), either(`"to": `+dog, `"to": `+strings.Replace(dog, `, "barks": {"type": "boolean"}`, ``, 1)),
		`FAIL $.a.to.barks is gone from an object whose "by" is "sms"`),
	Entry(nil, `{"anyOf": [`+holding(`{"type": "string"}`)+`, {"properties": {"b": {}}}]}`, `{"anyOf": [`+holding(`{"type": "integer"}`)+`, {"properties": {"b": {}}}]}`,
		`WARN $.a.a may no longer take a string`),
	Entry(nil, `{"type": "string", "nullable": true}`, `{"type": "string"}`, `WARN $.a may no longer take null`),
	Entry(nil, `{"type": "string", "nullable": true}`, `{"type": ["string", "null"]}`, `ok $.a now also takes null`),
	Entry(nil, `{"format": "date"}`, `{"format": "date-time"}`, `WARN $.a may no longer take strings of the format "date", and now takes strings of the format "date-time"`),
	Entry(nil, `{"format": "date", "pattern": "^[0-9-]+$"}`, `{"format": "date-time", "pattern": "T"}`,
		`FAIL $.a no longer takes strings of the format "date", and now takes strings of the format "date-time": {"a":"2025-01-01"}`),
	Entry(nil, `{"type": "string"}`, `{"type": "string", "not": {"const": "root"}}`, `FAIL $.a no longer takes values that "not" refuses: {"a":"root"}`),
	Entry(nil, `{"default": 10, "description": "Rows."}`, `{"default": 20, "description": "Pages."}`, `TEXT $.a default "10" to "20"`, `TEXT $.a description "Rows." to "Pages."`),
	Entry(nil, `{"title": "Rows"}`, `{"title": "Pages"}`, `TEXT $.a title "Rows" to "Pages"`),
)

const (
	search = `{"type": "object", "required": ["q"], "properties": {"q": {"type": "string"}, "limit": {"type": "integer"}}`
	closed = `, "additionalProperties": false}`
	// tree is recursive at its root, and forest by way of a definition and an array of two levels.
	treeOf   = `{"type": "object", "properties": {"name": %s, "children": {"type": "array", "items": {"$ref": "#"}}}}`
	forestOf = `{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/Node", "definitions": {"Name": %s,
		"Node": {"type": "object", "properties": {"name": {"$ref": "#/definitions/Name"}, "children": {"type": "array", "items": {"allOf": [{"$ref": "#/definitions/Node"}]}}}}}}`
)

var _ = DescribeTable("A changed input", expectChanges(compat.Input, whole),
	Entry("gains an optional argument", search+`}`, strings.Replace(search, `"limit"`, `"page": {"type": "boolean"}, "limit"`, 1)+`}`, `ok $.page is new`),
	Entry("gains its first", `{"type": "object"}`, holding(`{"type": "string"}`), `ok $.a is new`),
	Entry("gains a required one", `{"type": "object"}`, `{"type": "object", "required": ["a"], "properties": {"a": {}}}`, `FAIL $.a is new, and required: {}`),
	Entry("requires one", search+`}`, strings.Replace(search, `["q"]`, `["limit", "q"]`, 1)+`}`, `FAIL $.limit is now required: {"q":"test"}`),
	Entry("no longer requires one", search+`}`, strings.Replace(search, `["q"]`, `[]`, 1)+`}`, `ok $.q is now optional`),
	Entry("loses one that it would still let pass", holding(`{"type": "string"}`), `{"type": "object"}`, `FAIL $.a is gone`),
	Entry("loses one that it now refuses", search+closed, strings.Replace(search, `, "limit": {"type": "integer"}`, ``, 1)+closed, `FAIL $.limit is gone: {"limit":1,"q":"test"}`),
	Entry("renames one", search+`}`, strings.ReplaceAll(search, `"q"`, `"query"`)+`}`, `FAIL $.q is renamed to "query": {"q":"test"}`),
	Entry("renames one, and says more of it", `{"properties": {"ref": {"description": "The element's reference."}}}`,
		`{"properties": {"file": {"description": "Where to save it."}, "target": {"description": "The element's reference, or a selector."}}}`, `FAIL $.ref is renamed to "target"`, `ok $.file is new`),
	Entry("is closed", search+`}`, search+closed, `FAIL $ no longer takes members that it does not name: {"extra":"test","q":"test"}`),
	Entry("is opened", search+closed, search+`}`, `ok $ now also takes members that it does not name`),
	Entry("gains a condition", search+`}`, search+`, "dependentRequired": {"limit": ["page"]}}`, `FAIL $ no longer takes values that "dependentRequired" refuses: {"limit":1,"q":"test"}`),
	Entry("keeps a condition", search+`, "if": {"required": ["limit"]}, "then": {"minProperties": 3}}`, search+`, "title": "S", "if": {"required": ["limit"]}, "then": {"minProperties": 3}}`),
	Entry("moves to another dialect, with its recursion", fmt.Sprintf(treeOf, `{"type": "string"}`), fmt.Sprintf(forestOf, `{"type": "string"}`)),
	Entry("changes within its recursion", fmt.Sprintf(treeOf, `{"type": "string"}`), fmt.Sprintf(forestOf, `{"type": "string", "minLength": 1}`), `FAIL $.name no longer takes an empty string: {"name":""}`),
	Entry("moves from draft-04", `{"$schema": "http://json-schema.org/draft-04/schema#", "properties": {"a": {"minimum": 0, "exclusiveMinimum": true}}}`, holding(`{"exclusiveMinimum": 0}`)),
	Entry("refers to another document", holding(`{"$ref": "https://example.invalid/a"}`), `{"required": ["a"], "properties": {"a": {"$ref": "https://example.invalid/b"}}}`,
		`FAIL $.a is now required`, `WARN $ has changed, and is invalid, too large or refers to another document`),
	Entry("has a number beyond arithmetic", holding(`{"maximum": 1e999999999}`), holding(`{"maximum": 1}`), `WARN $ has changed, and is invalid, too large or refers to another document`),
)

var _ = DescribeTable("A changed output", expectChanges(compat.Output, whole),
	Entry("may be null", holding(`{"type": "string"}`), holding(`{"type": ["string", "null"]}`), `FAIL $.a can now be null: {"a":null}`),
	Entry("may be null, for OpenAPI", holding(`{"type": "string"}`), holding(`{"type": "string", "nullable": true}`), `WARN $.a might now be null`),
	Entry("has another value", holding(`{"enum": ["x"]}`), holding(`{"enum": ["x", "y"]}`), `FAIL $.a can now be "y": {"a":"y"}`),
	Entry("is narrower", holding(`{"enum": ["x", "y"]}`), holding(`{"enum": ["x"]}`), `ok $.a can no longer be "y"`),
	Entry("may lack a member", search+`}`, strings.Replace(search, `["q"]`, `[]`, 1)+`}`, `FAIL $.q is no longer required: {}`),
	Entry("loses a required member", search+closed, `{"type": "object", "properties": {"limit": {"type": "integer"}}`+closed, `FAIL $.q is gone: {}`),
	Entry("loses an optional one", search+`}`, strings.Replace(search, `, "limit": {"type": "integer"}`, ``, 1)+`}`, `ok $.limit is gone`),
	Entry("renames one", search+`}`, strings.ReplaceAll(search, `"q"`, `"query"`)+`}`, `FAIL $.q is renamed to "query": {"query":"test"}`),
	Entry("gains one", holding(`{}`), `{"type": "object", "required": ["b"], "properties": {"a": {}, "b": {}}}`, `ok $.b is new`),
	Entry("gains one though it was closed", `{"type": "object"`+closed, `{"type": "object", "properties": {"b": {"const": 1}}`+closed, `WARN $.b is new, where the old schema allowed no other member: {"b":1}`),
	Entry("is opened beside unevaluatedProperties", search+`, "unevaluatedProperties": false}`, search+`, "unevaluatedProperties": false, "additionalProperties": true}`,
		`WARN $ can now have members that it does not name: {"extra":"test","q":"test"}`),
	Entry("is opened, as from zod to pydantic", search+closed, search+`}`, `WARN $ can now have members that it does not name: {"extra":"test","q":"test"}`),
)

var _ = It("ends on definitions that double at each level, and on many that all refer to each other", func() {
	build := func(leaf string, next func(i int) []int) string {
		var definitions []string
		for i := range 40 {
			members := []string{`"leaf": ` + leaf}
			for n, j := range next(i) {
				members = append(members, fmt.Sprintf(`"m%d": {"$ref": "#/$defs/d%d"}`, n, j))
			}
			definitions = append(definitions, fmt.Sprintf(`"d%d": {"type": "object", "properties": {%s}}`, i, strings.Join(members, ",")))
		}
		return `{"$ref": "#/$defs/d0", "$defs": {` + strings.Join(definitions, ",") + `}}`
	}
	for _, next := range []func(int) []int{func(i int) []int { return []int{min(39, i+1), min(39, i+1)} }, func(i int) []int { return []int{(i + 1) % 40, (i + 7) % 40, i / 2} }} {
		Expect(lines(compare(build(`{"const": 1}`, next), build(`{"enum": [1]}`, next), compat.Input))).To(BeEmpty())
		Expect(lines(compare(build(`{"enum": [1, 2]}`, next), build(`{"enum": [1]}`, next), compat.Input))).To(ContainElement(`FAIL $.leaf no longer takes 2: {"leaf":2}`))
	}
})
