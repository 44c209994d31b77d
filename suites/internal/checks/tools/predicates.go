package tools

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
)

func schemaPredicates() []grammar.Predicate {
	predicate := func(phrase, help string, build func([]grammar.Arg) (grammar.Test, error)) grammar.Predicate {
		return grammar.Predicate{Term: grammar.Term{Phrase: phrase, Help: help}, Looks: grammar.JSON, Build: build}
	}
	return []grammar.Predicate{
		predicate("declares the dialect {strings}", `Its $schema is the URI of one of those: `+quoted(dialects)+`, which has no version.`, declaresDialect),
		predicate("has a $ref that leads to {string}", `In a whole schema, at any depth: to `+quoted(destinations)+`. A metaschema is no other document, as validators have those built in.`, hasRefTo),
		grammar.Fixed("defines each property that it requires", `A schema has each name of its "required" among its "properties".`, grammar.JSON, definesRequired()),
	}
}

func quoted(words []string) string { return `"` + strings.Join(words, `", "`) + `"` }

func checkAmong(known, words []string) error {
	for _, word := range words {
		if !slices.Contains(known, word) {
			return fmt.Errorf("%q is not one of %s", word, quoted(known))
		}
	}
	return nil
}

var (
	dialects   = []string{"draft-04", "draft-06", "draft-07", "2019-09", "2020-12", "latest"}
	dialectURI = regexp.MustCompile(`^https?://json-schema\.org/(?:(draft-0\d)/|draft/(\d{4}-\d\d)/)?schema#?$`)
)

func declaresDialect(args []grammar.Arg) (grammar.Test, error) {
	return grammar.Test{
		Holds: func(schema grammar.Item) bool {
			parts := dialectURI.FindStringSubmatch(sourceOf(schema).Text("$schema"))
			return parts != nil && slices.Contains(args[0].Words, cmp.Or(parts[1], parts[2], "latest"))
		},
		Explain: func(schema grammar.Item, want bool) []grammar.Flaw {
			schema.Path += ".$schema"
			return []grammar.Flaw{schema.Flaw(flaw.WrongValue, grammar.Expecting("the URI of "+args[0].Written, want), sourceOf(schema).Describe("$schema"))}
		},
	}, checkAmong(dialects, args[0].Words)
}

const toNothing = "nothing"

var (
	destinations  = []string{toNothing, "another document"}
	metaschemaURL = regexp.MustCompile(`^https?://json-schema\.org/draft`)
)

func hasRefTo(args []grammar.Arg) (grammar.Test, error) {
	wants := "$ref that leads to " + args[0].Text
	refsIn := func(schema grammar.Item) []schemas.Ref {
		dangling, external := schemas.Compile(sourceOf(schema), schema.Case.Revision).Unresolved()
		if args[0].Text == toNothing {
			return dangling
		}
		return slices.DeleteFunc(external, func(ref schemas.Ref) bool { return metaschemaURL.MatchString(ref.Target) })
	}
	return grammar.Test{
		Holds: func(schema grammar.Item) bool { return len(refsIn(schema)) > 0 },
		Explain: func(schema grammar.Item, want bool) (flaws []grammar.Flaw) {
			if want {
				return []grammar.Flaw{schema.Flaw(flaw.Missing, "a "+wants, "none")}
			}
			for _, ref := range refsIn(schema) {
				at := grammar.Item{Path: schema.Path + strings.TrimPrefix(ref.Path, "$")}
				flaws = append(flaws, at.Flaw(flaw.WrongValue, "no "+wants, strconv.Quote(ref.Target)))
			}
			return flaws
		},
	}, checkAmong(destinations, args[0].Words)
}

func definesRequired() grammar.Test {
	undefined := func(schema grammar.Item) []any {
		return slices.DeleteFunc(slices.Clone(sourceOf(schema).Array("required")), func(name any) bool {
			text, isText := name.(string)
			return !isText || sourceOf(schema).Has("properties", text)
		})
	}
	return grammar.Test{
		Holds: func(schema grammar.Item) bool { return len(undefined(schema)) == 0 },
		Explain: func(schema grammar.Item, want bool) []grammar.Flaw {
			got := tree.Show(undefined(schema))
			schema.Path += ".required"
			return []grammar.Flaw{schema.Flaw(flaw.Undeclared, grammar.Expecting("only names among the properties", want), got)}
		},
	}
}
