package auth

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var passive = scenario.Traits{Phase: scenario.Passive}

func leakSteps() []judge.Step {
	return []judge.Step{{
		Phrase: "the run has sent credentials", Kind: scenario.Precondition, Traits: passive,
		Help: "As a Given, skips the scenario if no header held any. A recording keeps none.",
		Bind: scenario.Do(func(c *judge.Case) error {
			if !c.IsLive() {
				return scenario.Skip("a recording keeps no credentials")
			}
			return scenario.Given(len(sentCredentials(c)) > 0, "the run has no credentials; name a token with --token-env")
		}),
	}}
}

func leakPredicates() []grammar.Predicate {
	return []grammar.Predicate{{
		Term:  grammar.Term{Phrase: "contains the run's credentials", Help: "Its token, or the value of a header that is named like a key.", Traits: passive},
		Looks: grammar.Message,
		Build: func([]grammar.Arg) (grammar.Test, error) {
			return grammar.Test{
				Holds: func(item grammar.Item) bool { return leakedHeader(item) != "" },
				Explain: func(item grammar.Item, want bool) []grammar.Flaw {
					if want {
						return []grammar.Flaw{{Key: flaw.Missing, Expected: "the run's credentials", Got: "none"}}
					}
					name := leakedHeader(item)
					return []grammar.Flaw{{Key: flaw.Unexpected.Of(name), Expected: "no credentials", Got: "those of the " + name + " header"}}
				},
			}, nil
		},
	}}
}

// leakedHeader names a header whose credentials the message holds, if there is one.
func leakedHeader(item grammar.Item) string {
	m := item.Reply.Response
	if m == nil {
		return ""
	}
	text := m.Raw
	if m.Frame.Batch || bytes.Contains(text, []byte(`\/`)) || bytes.Contains(text, []byte(`\u00`)) { // encoders escape / + and =
		text = []byte(tree.Show(m.Body))
	}
	sent := sentCredentials(item.Case)
	for _, secret := range slices.Sorted(maps.Keys(sent)) {
		if bytes.Contains(text, []byte(secret)) {
			return sent[secret]
		}
	}
	return ""
}

// credentials maps each secret to the name of its header.
type credentials map[string]string

// sentCredentials reads the traffic, since a token may have been renewed on the way.
func sentCredentials(c *judge.Case) credentials {
	sent, _ := judge.PerRun[conns.Memo[credentials]](c).Get(func() (credentials, error) {
		sent := credentials{}
		for _, exchange := range c.Traffic.Exchanges {
			if !exchange.Negative() {
				sent.add(exchange.Request.Header)
			}
		}
		return sent, nil
	})
	return sent
}

var (
	secretHeader = regexp.MustCompile(`(?i)key|token|secret|password|auth`)
	// commonText is what a message may hold by chance.
	commonText = regexp.MustCompile(`^(.{0,7}|[A-Za-z][a-z]{0,14})$`)
)

func (sent credentials) add(header http.Header) {
	for name := range header {
		// The protocol's own headers repeat a tool's arguments.
		if strings.HasPrefix(name, "Mcp-") || !secretHeader.MatchString(name) {
			continue
		}
		secret := header.Get(name)
		if _, token, hasScheme := strings.Cut(secret, " "); hasScheme && !commonText.MatchString(token) {
			secret = token
		}
		if !commonText.MatchString(secret) {
			sent[secret] = name
		}
	}
}
