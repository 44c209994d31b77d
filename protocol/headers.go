package protocol

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	wrapPrefix       = "=?base64?"
	wrapSuffix       = "?="
	headerAnnotation = "x-mcp-header"
	maxSafeInteger   = 1<<53 - 1
)

// EncodeHeaderValue returns text as the value of Mcp-Name or of an Mcp-Param header: as it is
// if that is safe and unambiguous, and otherwise wrapped in base64.
func EncodeHeaderValue(text string) string {
	wrapped := strings.HasPrefix(text, wrapPrefix) && strings.HasSuffix(text, wrapSuffix)
	unsafe := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if !wrapped && !unsafe && strings.TrimSpace(text) == text {
		return text
	}
	return wrapPrefix + base64.StdEncoding.EncodeToString([]byte(text)) + wrapSuffix
}

// DecodeHeaderValue undoes EncodeHeaderValue. It refuses bad base64, and a plain value with
// characters that had to be wrapped.
func DecodeHeaderValue(value string) (string, error) {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' || r > '~' }) {
		return "", fmt.Errorf("header value %.80q is not plain ASCII", value)
	}
	rest, hasPrefix := strings.CutPrefix(value, wrapPrefix)
	encoded, hasSuffix := strings.CutSuffix(rest, wrapSuffix)
	if !hasPrefix || !hasSuffix {
		return value, nil
	}
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", fmt.Errorf("header value %.80q: %w", value, err)
	}
	return string(text), nil
}

// HeaderParam is a tool argument that is mirrored into the header HeaderParamPrefix + Name.
type HeaderParam struct {
	Name string
	// Path is the chain of property names that leads to the argument.
	Path []string
}

// Value returns the argument as text, not yet encoded. It is not present if it is absent,
// null, an object or an array.
func (p HeaderParam) Value(arguments []byte) (text string, present bool) {
	value := jsontext.Value(arguments)
	for _, name := range p.Path {
		var members map[string]jsontext.Value
		if Unmarshal(value, &members) != nil {
			return "", false
		}
		value = members[name]
	}
	switch value.Kind() {
	case '"':
		return unquote(value), true
	case '0':
		// 42.0 and 4.2e1 are the integer 42.
		if n, err := strconv.ParseFloat(string(value), 64); err == nil && n == math.Trunc(n) && math.Abs(n) <= maxSafeInteger {
			return strconv.FormatInt(int64(n), 10), true
		}
		return string(value), true
	case 't', 'f':
		return string(value), true
	}
	return "", false
}

// HeaderParams returns the x-mcp-header annotations of a tool's input schema, ordered by path.
// The error says which constraint the first bad one breaks, and where, and a client then has to drop the tool.
// Those that name a header and an argument all the same are returned beside it.
func HeaderParams(inputSchema []byte) ([]HeaderParam, error) {
	if len(inputSchema) == 0 {
		return nil, nil
	}
	var root any
	if err := Unmarshal(inputSchema, &root); err != nil {
		return nil, fmt.Errorf("inputSchema: %w", err)
	}
	var search headerSearch
	search.visit(root, nil, true)
	return search.found, search.flaw
}

type headerSearch struct {
	found []HeaderParam
	taken map[string][]string // the path of each name, in lower case
	flaw  error
}

// visit searches the schema, or the list of them, that steps lead to. reachable says that they
// lead through "properties" alone.
func (s *headerSearch) visit(node any, steps []string, reachable bool) {
	list, _ := node.([]any)
	for i, item := range list {
		s.visit(item, append(steps, strconv.Itoa(i)), false)
	}
	schema, _ := node.(map[string]any)
	if _, annotated := schema[headerAnnotation]; annotated {
		if err := s.add(schema, steps, reachable); err != nil && s.flaw == nil {
			s.flaw = fmt.Errorf("%s at %.200q %w", headerAnnotation, "/"+strings.Join(steps, "/"), err)
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		// Other keywords, such as default and const, hold data and not schemas.
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			named, _ := schema[keyword].(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				s.visit(named[name], append(steps, keyword, name), reachable && keyword == "properties")
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "allOf", "anyOf", "oneOf", "not",
			"if", "then", "else", "additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema":
			s.visit(schema[keyword], append(steps, keyword), false)
		}
	}
}

func (s *headerSearch) add(schema map[string]any, steps []string, reachable bool) error {
	name, isString := schema[headerAnnotation].(string)
	switch other, taken := s.taken[strings.ToLower(name)]; {
	case !isString:
		return errors.New("is not a string")
	case name == "":
		return errors.New("is empty")
	case strings.ContainsFunc(name, notInToken):
		return fmt.Errorf("is %.80q, which is not an HTTP token", name)
	case !reachable || len(steps) == 0:
		return errors.New(`is not on a property reached through "properties" alone`)
	case taken:
		return fmt.Errorf("is %.80q, which ignoring case is also the header of %.80q", name, strings.Join(other, "."))
	}
	param := HeaderParam{Name: name}
	for pair := range slices.Chunk(steps, 2) {
		param.Path = append(param.Path, pair[1])
	}
	if s.taken == nil {
		s.taken = map[string][]string{}
	}
	s.taken[strings.ToLower(name)] = param.Path
	s.found = append(s.found, param)
	if !isMirrorable(typesOf(schema)) {
		return errors.New("is on a property whose type is not string, integer or boolean")
	}
	return nil
}

func notInToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

// isMirrorable also accepts "null" beside another type: a null argument has no header.
func isMirrorable(types []any) bool {
	types = slices.DeleteFunc(slices.Clone(types), func(t any) bool { return t == "null" })
	return len(types) > 0 && !slices.ContainsFunc(types, func(t any) bool { return t != "string" && t != "integer" && t != "boolean" })
}

// typesOf returns the types of a parameter, however its schema states them: by "type", by its values
// or by its alternatives. A $ref gets the benefit of the doubt.
func typesOf(schema map[string]any) (types []any) {
	switch stated := schema["type"].(type) {
	case []any:
		return stated
	case string:
		return []any{stated}
	}
	values, _ := schema["enum"].([]any)
	for _, value := range append(slices.Clip(values), schema["const"]) {
		types = append(types, typeOf(value))
	}
	if schema["$ref"] != nil {
		types = append(types, "string")
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		alternatives, _ := schema[keyword].([]any)
		for _, alternative := range alternatives {
			inner, _ := alternative.(map[string]any)
			types = append(types, typesOf(inner)...)
		}
	}
	return types
}

func typeOf(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	}
	return "object"
}
