package yamlfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The limits keep a file from costing more than a moment. They count aliases as expanded.
const (
	maxValues = 100_000
	maxBytes  = 16 << 20
	maxDepth  = 100
	// maxKeys is lower, since the parser takes quadratic time over the keys of one mapping.
	maxKeys = 20_000
)

type syntaxError struct {
	line  int
	cause string
}

func failAt(at *token.Token, format string, args ...any) *syntaxError {
	return &syntaxError{at.Position.Line, fmt.Sprintf(format, args...)}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parse(text string) (*value, *syntaxError) {
	text = lineEnds.Replace(text)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, &syntaxError{i + 1, "this line is not UTF-8 text; save the file as UTF-8"}
		}
	}
	tokens := lexer.Tokenize(text)
	if err := checkSize(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, reword(err, lines)
	}
	var body ast.Node
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, failAt(document.Body.GetToken(), "a second document starts here; the file may have only one")
		}
		body = document.Body
	}
	if body == nil {
		return newScalar(1, "null", ""), nil
	}
	return anchors{}.convert(body)
}

// checkSize refuses what the parser would spend too long on.
func checkSize(tokens token.Tokens) *syntaxError {
	var brackets, dashes, keys int
	for i, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		case token.MappingValueType:
			keys++
		}
		if brackets+dashes > maxDepth {
			return failAt(t, "values are nested more than %d deep", maxDepth)
		}
		if keys > maxKeys || i > 2*maxValues {
			return failAt(t, "the file has more than %d keys or %d values", maxKeys, maxValues)
		}
		if t.Next != nil && t.Next.Position.Line != t.Position.Line {
			dashes = 0
		}
	}
	return nil
}

func reword(err error, lines []string) *syntaxError {
	failure, ok := errors.AsType[yaml.Error](err)
	if !ok || failure.GetToken() == nil {
		return &syntaxError{1, "this is not valid YAML: " + err.Error()}
	}
	number := min(max(failure.GetToken().Position.Line, 1), len(lines))
	if strings.HasPrefix(strings.TrimLeft(lines[number-1], " "), "\t") {
		return &syntaxError{number, "this line is indented with a tab; YAML needs spaces"}
	}
	if strings.ContainsRune(lines[number-1], '\u00a0') {
		return &syntaxError{number, "this line has a no-break space; YAML needs plain ones"}
	}
	return &syntaxError{number, "this is not valid YAML: " + failure.GetMessage()}
}
