package auth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// discoverySteps are about the legal forms of discovery that some hosts cannot follow.
func discoverySteps() []judge.Step {
	step := func(phrase, help string, run func(inquiry) error) judge.Step {
		return judge.Step{Phrase: phrase, Help: help, Kind: scenario.Check, Traits: isolatedOnHTTP, Bind: do(run)}
	}
	return []judge.Step{
		step("no well-known OAuth path of a server without OAuth answers 500, or 200 with something else than metadata",
			"Those of the protected resource, and that of an authorization server at its origin.", inquiry.hasNoFalseMetadata),
		step(`its "resource" is the server's whole URL, if it is that or one above it`, "In the protected resource metadata. A final slash does not count.", inquiry.resourceIsExact),
		step("the protected resource metadata is at a well-known URL too", "And not only where the challenge points.", inquiry.resourceIsWellKnown),
		step("the protected resource metadata is served without a User-Agent too", "At the address where it was found.", inquiry.needsNoUserAgent),
	}
}

func (q inquiry) hasNoFalseMetadata() error {
	if err := q.usesOAuth(); !scenario.IsSkip(err) {
		return cmp.Or(err, scenario.Skip("the server uses OAuth"))
	}
	var t judge.Tally
	for _, address := range append(oauthmeta.ResourceURLs(q.endpoint()), oauthmeta.IssuerURLs(webURL(oauthmeta.Origin(q.endpoint())))[0]) {
		// A server that takes every path for its endpoint may open a stream there, which never ends.
		ctx, cancel := context.WithTimeout(q.Ctx, time.Second)
		reply := q.Server.Fetch(ctx, webURL(address), q.Revision)
		cancel()
		if reply.Err != nil {
			break
		}
		value, _ := tree.Parse([]byte(reply.Body)) // what is not JSON is no metadata either
		isMetadata := slices.ContainsFunc(slices.Concat(resourceMembers, issuerMembers), func(name string) bool { return tree.AsObject(value).Has(name) })
		if t.See(); reply.Status == http.StatusOK && !isMetadata {
			t.Add(evidenceOf(reply), flaw.Accepted, "HTTP 404", fmt.Sprintf("HTTP 200 with %s at %s", cmp.Or(traffic.MediaTypeOf(reply.Header), "no Content-Type"), webURL(address).Path))
		} else if reply.Status == http.StatusInternalServerError {
			t.Add(evidenceOf(reply), flaw.WrongStatus, "HTTP 404", "HTTP 500 at "+webURL(address).Path)
		}
	}
	return q.Conclude(t, "the well-known paths could not be read")
}

func (q inquiry) resourceIsExact() error {
	found, err := q.publishedResource()
	if err != nil {
		return err
	}
	if q.Cite(found.reply); !q.coversEndpoint(found.body) {
		return scenario.Skip("the metadata is not about this URL")
	}
	named := webURL(found.body.Text("resource"))
	for _, endpoint := range q.endpoints() {
		if strings.TrimSuffix(named.Path, "/") == strings.TrimSuffix(endpoint.Path, "/") {
			return nil
		}
	}
	return scenario.Found(flaw.WrongValue.At("$.resource"), tree.Show(oauthmeta.Origin(q.endpoint())+q.endpoint().EscapedPath()), found.body.Describe("resource"))
}

func (q inquiry) resourceIsWellKnown() error {
	found := q.wellKnownResource()
	if q.Cite(found.reply); found.body != nil || found.obstacle != nil {
		return found.obstacle
	}
	return scenario.Found(flaw.Missing, "a metadata document", strings.Join(found.misses, "; "))
}

func (q inquiry) needsNoUserAgent() error {
	found, err := q.publishedResource()
	if err != nil {
		return err
	}
	address := webURL(found.address)
	address.User = nil
	reply := q.Server.FetchAs(q.Ctx, "", address, q.Revision)
	switch q.Cite(found.reply, reply); {
	case reply.Status == http.StatusOK:
		return nil
	case reply.Status == 0 || isOutage(reply):
		return outOfReach("%s could not be read again: %s", found.address, reply)
	}
	return scenario.Found(judge.StatusOutcomeOf(reply), "HTTP 200, as with the header", fmt.Sprint("HTTP ", reply.Status))
}
