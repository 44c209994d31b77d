package steps

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// contextPredicates are about where and when an item was sent.
func contextPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		predicate("is named like {regexp}", "The name of the member that holds it matches.", grammar.JSON, isNamedLike),
		{
			Term:  grammar.Term{Phrase: "is sent in {string} or later", Help: "The scenario runs in that revision, or in a later one."},
			Looks: grammar.JSON | grammar.Message | grammar.HTTP, Build: isSentFrom,
		},
		{
			Term:  grammar.Term{Phrase: "comes from a server that declares {string}", Help: "That capability, as the session of the message knows it.", Traits: passive},
			Looks: grammar.Message, Build: comesFromServerWith,
		},
	}
}

func isNamedLike(args []grammar.Arg) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			name, named := memberName(item.Path)
			return named && !item.Absent && args[0].Pattern.MatchString(name)
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			name, _ := memberName(item.Path)
			return []grammar.Flaw{item.Flaw(flaw.WrongFormat, grammar.Expecting("a name that matches "+args[0].Text, want), strconv.Quote(name))}
		},
	}
}

var lastMember = regexp.MustCompile(`(?:\.([^.\["\]]+)|\[("(?:[^"\\]|\\.)*")\])$`)

// memberName returns the name at the end of a path that [jsonmatch.Member] has written.
func memberName(path string) (name string, named bool) {
	parts := lastMember.FindStringSubmatch(path)
	if parts == nil {
		return "", false
	}
	if name, err := strconv.Unquote(parts[2]); err == nil {
		return name, true
	}
	return parts[1], true
}

func isSentFrom(args []grammar.Arg) (grammar.Test, error) {
	first := protocol.Revision(args[0].Text)
	if _, err := time.Parse(time.DateOnly, args[0].Text); err != nil {
		return grammar.Test{}, fmt.Errorf("%q is no revision", first)
	}
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return item.Case.Revision >= first },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{Key: flaw.Unexpected, Expected: grammar.Expecting(args[0].Text+" or later", want), Got: string(item.Case.Revision)}}
		},
	}, nil
}

func comesFromServerWith(args []grammar.Arg) (grammar.Test, error) {
	declared := func(item grammar.Item) tree.Object {
		if item.Reply.Response == nil {
			return nil
		}
		return item.Case.Traffic.DeclaredIn(item.Reply.Response.Frame.Session)
	}
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return declared(item).Declares(args[0].Text) },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			switch {
			case declared(item) == nil:
				return []grammar.Flaw{{Unjudged: scenario.Skip("the traffic does not show the server's capabilities")}}
			case want:
				return []grammar.Flaw{{Key: flaw.Undeclared, Expected: "the capability " + args[0].Written, Got: "something that needs it"}}
			}
			return []grammar.Flaw{{Key: flaw.Unexpected, Expected: "no capability " + args[0].Written, Got: "a server that declares it"}}
		},
	}, checkCapability(args[0].Text)
}
