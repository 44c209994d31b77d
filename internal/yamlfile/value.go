package yamlfile

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

type kind int

const (
	scalar kind = iota
	list
	mapping
)

// value is a YAML node with its aliases and merges resolved. Aliases share their value.
type value struct {
	kind       kind
	line       int
	json, text string // of a scalar: as JSON, and as it was written
	parts      []part
	// These measure the value with its aliases expanded.
	count, bytes, depth int
}

// part is an item of a list, or a member of a mapping.
type part struct {
	key   string
	line  int
	value *value
}

func newScalar(line int, json, text string) *value {
	return &value{line: line, json: json, text: text, count: 1, bytes: len(json)}
}

func (v *value) add(p part) *syntaxError {
	v.parts = append(v.parts, p)
	v.count, v.depth = v.count+p.value.count, max(v.depth, p.value.depth+1)
	// A key is repeated in the path of everything under it.
	v.bytes += p.value.bytes + len(p.key)*p.value.count
	if v.count > maxValues || v.bytes > maxBytes || v.depth > maxDepth {
		return &syntaxError{p.line, "with its aliases expanded, the file is too large or too deeply nested"}
	}
	return nil
}

// anchors holds the values named so far. One is named only when it is complete, so none can hold itself.
type anchors map[string]*value

func (a anchors) convert(node ast.Node) (*value, *syntaxError) {
	at := node.GetToken()
	switch node := node.(type) {
	case *ast.AnchorNode:
		v, err := a.convert(node.Value)
		a[node.Name.GetToken().Value] = v
		return v, err
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		if v := a[name]; v != nil {
			return v, nil
		}
		return nil, failAt(at, "*%s is an alias, and no anchor &%[1]s comes before it; put quotes around text that starts with *", name)
	case *ast.TagNode:
		if at.Value != "!!str" || node.Value == nil {
			return nil, failAt(at, "the tag %s is not supported; put quotes around text that starts with !", at.Value)
		}
		v, err := a.convert(node.Value)
		if err != nil || v.kind != scalar {
			return v, err
		}
		return newScalar(v.line, quote(v.text), v.text), nil
	case *ast.MappingKeyNode:
		return a.convert(node.Value)
	case *ast.MappingNode:
		return a.mapping(at.Position.Line, node.Values)
	case *ast.MappingValueNode:
		return a.mapping(at.Position.Line, []*ast.MappingValueNode{node})
	case *ast.SequenceNode:
		return a.list(node)
	case *ast.LiteralNode:
		return newScalar(at.Position.Line, quote(node.Value.Value), node.Value.Value), nil
	case *ast.NullNode:
		return newScalar(at.Position.Line, "null", at.Value), nil
	case *ast.BoolNode:
		return newScalar(at.Position.Line, strings.ToLower(at.Value), at.Value), nil
	case *ast.InfinityNode, *ast.NanNode:
		return nil, failAt(at, "%s is not a number that JSON can hold; put quotes around it if it is text", at.Value)
	}
	if at.Type != token.SingleQuoteType && at.Type != token.DoubleQuoteType {
		if number, ok := jsonNumber(at.Value); ok {
			return newScalar(at.Position.Line, number, at.Value), nil
		}
	}
	return newScalar(at.Position.Line, quote(at.Value), at.Value), nil
}

func (a anchors) list(node *ast.SequenceNode) (*value, *syntaxError) {
	v := &value{kind: list, line: node.Start.Position.Line, count: 1}
	for _, item := range node.Values {
		converted, err := a.convert(item)
		if err == nil {
			err = v.add(part{line: item.GetToken().Position.Line, value: converted})
		}
		if err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (a anchors) mapping(line int, members []*ast.MappingValueNode) (*value, *syntaxError) {
	v, lines := &value{kind: mapping, line: line, count: 1}, map[string]int{}
	var merged []part
	for _, member := range members {
		at := member.Key.GetToken()
		key, err := a.convert(member.Key)
		if err != nil {
			return nil, err
		}
		converted, err := a.convert(member.Value)
		switch first, repeated := lines[key.text]; {
		case err != nil:
		case member.Key.IsMergeKey():
			merged, err = merge(merged, converted, at)
		case key.kind != scalar:
			err = failAt(at, "a key has to be text")
		case repeated:
			err = failAt(at, "the key %q is already on line %d", key.text, first)
		default:
			lines[key.text] = at.Position.Line
			err = v.add(part{key.text, at.Position.Line, converted})
		}
		if err != nil {
			return nil, err
		}
	}
	for _, p := range merged {
		if _, overridden := lines[p.key]; !overridden {
			lines[p.key] = p.line
			if err := v.add(p); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// merge appends the members of the value of a << key.
func merge(merged []part, from *value, at *token.Token) ([]part, *syntaxError) {
	sources := []part{{value: from}}
	if from.kind == list {
		sources = from.parts
	}
	for _, source := range sources {
		if source.value.kind != mapping {
			return nil, failAt(at, "<< takes a mapping, or a list of them")
		}
		if merged = append(merged, source.value.parts...); len(merged) > maxKeys {
			return nil, failAt(at, "<< merges more than %d keys", maxKeys)
		}
	}
	return merged, nil
}

// The numbers of YAML 1.2. The parser's own idea of them is that of 1.1, and ends at 64 bits.
var (
	decimal = regexp.MustCompile(`^(?:\+|(-))?(?:0*([0-9]+)(?:(\.[0-9]+)|\.)?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	based   = regexp.MustCompile(`^0(x[0-9a-fA-F]{1,64}|o[0-7]{1,64})$`)
)

func jsonNumber(text string) (string, bool) {
	if based.MatchString(text) {
		number, ok := new(big.Int).SetString(text, 0)
		return number.String(), ok
	}
	parts := decimal.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	if parts[2] == "" {
		parts[2] = "0"
	}
	return strings.Join(parts[1:], ""), true
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // what is not UTF-8 is replaced
	return string(quoted)
}
