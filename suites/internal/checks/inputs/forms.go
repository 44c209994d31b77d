package inputs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// selectFormFields has the name of each field as the item's Detail.
func selectFormFields(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	return requestsFor(c, protocol.MethodElicit, "the server sent no form").Expand(func(item grammar.Item) (fields []grammar.Item) {
		params, path := tree.AsObject(item.Value).Object("params"), item.Path+".params.requestedSchema.properties.*"
		properties := params.Object("requestedSchema", "properties")
		for name, value := range properties {
			field := tree.AsObject(value)
			if len(properties) == 1 && !field.Has("description") {
				field = field.With("description", params.Text("message")) // it is all that tells the user what to type
			}
			item.Value, item.Path, item.Detail = map[string]any(field), path, name
			fields = append(fields, item)
		}
		return fields
	}), nil
}

const secrets = `pass ?(word|phrase|code)|passwd|pwd|secret|credentials?|pin( code)?|cvv2?|cvc|otp|totp|(seed|recovery) phrase|` +
	`(api|access|secret|private|signing|encryption|ssh) ?key|(api|access|auth|bearer|refresh|session|oauth|bot|github|gitlab|slack) ?token|(credit )?card (number|no)|credit card`

var (
	// A label is about its last words: a "password hint" is no secret.
	secretLabel = regexp.MustCompile(`(^| )(` + secrets + `)( again| confirm(ation)?| value| \d)?$|^(token|pass)$`)
	secretAsked = regexp.MustCompile(`(^your|\b(enter|provide|type|paste|input|confirm|is)( in)?( your| the| an?)?)( \w+){0,2} (` + secrets + `)( (for|to|of|here|below|please)\b|$)`)
	// plainName is what SDKs call the one field that they make for a bare value.
	plainName = regexp.MustCompile(`^(value|input|answer|response|text|data|result|key|code)$`)

	hump    = regexp.MustCompile(`([a-z])([A-Z0-9])`)
	nonWord = regexp.MustCompile(`\(.*?\)|[^a-z0-9]+?`)
)

// words returns a name or a label as lower-case words, without what it has in brackets.
func words(text string) string {
	return strings.Join(strings.Fields(nonWord.ReplaceAllString(strings.ToLower(text), " ")), " ")
}

func isWordedLikeSecret() grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return isForSecret(item.Detail, tree.AsObject(item.Value)) },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{Key: flaw.Unexpected, Expected: grammar.Expecting("a field for a secret", want), Got: "the field " + strconv.Quote(item.Detail)}}
		},
	}
}

func isForSecret(name string, field tree.Object) bool {
	if kind := field.Text("type"); kind == "boolean" || kind == "array" || field.Has("enum") || field.Has("oneOf") {
		return false // the user only chooses
	}
	name = words(hump.ReplaceAllString(name, "$1 $2"))
	if field.Text("format") == "password" || secretLabel.MatchString(name) || secretLabel.MatchString(words(field.Text("title"))) {
		return true
	}
	return plainName.MatchString(name) && secretAsked.MatchString(words(field.Text("description")))
}
