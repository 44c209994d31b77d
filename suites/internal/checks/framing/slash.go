package framing

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var slashStep = judge.Step{
	Phrase: "the URL without its final slash gets the same status, with no redirect", Help: "Each gets a GET without credentials. Skips a URL that has no such slash.",
	Traits: scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnHTTP}}, Bind: scenario.Do(needsNoSlash),
}

func needsNoSlash(c *judge.Case) error {
	given, err := url.Parse(c.Server.URL)
	if err != nil || given.Path == "/" || !strings.HasSuffix(given.Path, "/") {
		return scenario.ExcusedError("the URL's path has no final slash")
	}
	bare := *given
	bare.Path, bare.RawPath = strings.TrimSuffix(given.Path, "/"), strings.TrimSuffix(given.RawPath, "/")
	with, without := statusAt(c, given), statusAt(c, &bare)
	if with.Status == 0 || without.Status == 0 || with.IsOutage() || without.IsOutage() {
		return scenario.Skip("the server gives no steady answer to a GET")
	}
	c.Cite(with, without)
	switch expected := fmt.Sprintf("HTTP %d, as with the slash", with.Status); {
	case isRedirected(without, &bare):
		return scenario.Found(flaw.Misplaced, expected, "a redirect")
	case without.Status != with.Status:
		return scenario.Found(judge.StatusOutcomeOf(without), expected, fmt.Sprint("HTTP ", without.Status))
	}
	return nil
}

// statusAt does not wait for the end of a stream that the GET may open.
func statusAt(c *judge.Case, address *url.URL) probe.Reply {
	ctx, cancel := context.WithTimeout(c.Ctx, 2*time.Second)
	defer cancel()
	reply := c.Server.Fetch(ctx, address, c.Revision)
	reply.Err = nil
	return reply
}

func isRedirected(reply probe.Reply, asked *url.URL) bool {
	final, err := url.Parse(reply.Exchange.Request.URL)
	return err == nil && final.Path != asked.Path
}
