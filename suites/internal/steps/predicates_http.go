package steps

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

func httpPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		predicate("has the status {statuses}", "That HTTP status or class, or one of those: 2xx or 405.", grammar.HTTP, hasStatus),
		predicate("has the header {string}", `It has that HTTP header, or with "Name: value" that value, in any case.`, grammar.HTTP, hasHeader),
		predicate("has the media type {strings}", "Its Content-Type, without parameters, is one of those.", grammar.HTTP, func(args []grammar.Arg) grammar.Test {
			return headerTest("Content-Type", args[0].Written, func(h http.Header) bool { return slices.Contains(args[0].Words, traffic.MediaTypeOf(h)) })
		}),
		predicate("has an empty body", "Its HTTP body is.", grammar.HTTP, func([]grammar.Arg) grammar.Test {
			return grammar.Test{
				Holds: func(item grammar.Item) bool { return item.Reply.Body == "" },
				Explain: func(item grammar.Item, want bool) []grammar.Flaw {
					return []grammar.Flaw{{Key: flaw.Unexpected.Of("body"), Expected: grammar.Expecting("no body", want), Got: fmt.Sprintf("the body %q", item.Reply.Body)}}
				},
			}
		}),
	}
}

func hasStatus(args []grammar.Arg) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			status := strconv.Itoa(item.Reply.Status)
			return slices.Contains(args[0].Words, status) || slices.Contains(args[0].Words, status[:1]+"xx")
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			reply := item.Reply
			key, got := judge.StatusOutcomeOf(reply), fmt.Sprintf("HTTP %d", reply.Status)
			if key == flaw.Accepted && strings.HasPrefix(args[0].Written, "2") == want {
				key = flaw.WrongStatus
			}
			if sent := reply.Exchange; sent != nil && sent.Request.Method != http.MethodPost && item.Place == (flaw.Place{}) && item.Detail == "" {
				key = key.On(sent.Request.Method) // one rule tries a POST and then a GET
			}
			if reply.Status == 0 {
				got = reply.String()
			}
			return []grammar.Flaw{{Key: key, Expected: grammar.Expecting("HTTP "+args[0].Written, want), Got: got}}
		},
	}
}

func hasHeader(args []grammar.Arg) grammar.Test {
	name, value, hasValue := strings.Cut(args[0].Text, ":")
	return headerTest(name, args[0].Text, func(h http.Header) bool {
		return slices.ContainsFunc(h.Values(name), func(got string) bool { return !hasValue || strings.EqualFold(got, strings.TrimSpace(value)) })
	})
}

func headerTest(name, wants string, holds func(http.Header) bool) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return holds(item.Reply.Header) },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			header, got := item.Reply.Header, "no "+name
			if values := header.Values(name); values != nil {
				got = name + ": " + strings.Join(values, ", ")
			}
			if !want {
				return []grammar.Flaw{{Key: flaw.Unexpected.Of(name), Expected: "no " + wants, Got: got}}
			}
			return []grammar.Flaw{{Key: judge.HeaderFlaw(header, name), Expected: wants, Got: got}}
		},
	}
}
