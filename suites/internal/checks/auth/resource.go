package auth

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func resourceSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the server publishes protected resource metadata", Help: "As a Given, skips the scenario if none is found.",
			Kind: scenario.Precondition, Traits: isolatedOnHTTP,
			Bind: scenario.Do(func(c *judge.Case) error {
				_, err := inquire(c).publishedResource()
				return err
			}),
		},
		{
			Phrase: `its "resource" is the server's URL or one above it, unless it is malformed or has another name for this machine`,
			Traits: isolated, Bind: do(inquiry.resourceIsThisServer),
		},
	}
}

func resourceSubjects() []grammar.Subject {
	return []grammar.Subject{subject("protected resource metadata",
		"The document at the resource_metadata URL of the first challenge or, with none named, at a well-known URL.", grammar.JSON|grammar.HTTP,
		func(q inquiry) (grammar.Selection, error) {
			p, err := q.protection()
			if err != nil {
				return grammar.Selection{}, err
			}
			found := q.resourceMetadata(p)
			item := found.item()
			if found.body == nil {
				item.Evidence = nil // the challenge is a part of it
				q.Cite(p.refusal)
			}
			if q.Cite(found.reply); found.unreached && !q.Custom {
				// Every login starts at this document, so a run that has not seen it cannot pass.
				return grammar.Selection{}, errors.New(found.obstacle.Error())
			}
			return grammar.Only(item), found.obstacle
		})}
}

// resourceMetadata looks where a client that got the server's 401 would.
func (q inquiry) resourceMetadata(p protection) lookup {
	refusal := p.refusal
	if !isUnauthorized(refusal) && len(p.withoutToken) > 0 {
		refusal = p.withoutToken[0].Reply // a wrong status has its own rule
	}
	if challenge, _ := oauthmeta.BearerChallenge(refusal.Header); challenge.ResourceMetadata != "" {
		return q.lookUp([]string{challenge.ResourceMetadata}, resourceMembers)
	}
	return q.wellKnownResource()
}

func (q inquiry) wellKnownResource() lookup {
	var addresses []string
	for _, endpoint := range q.endpoints() {
		for _, address := range oauthmeta.ResourceURLs(endpoint) {
			if !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
		}
	}
	return q.lookUp(addresses, resourceMembers)
}

// publishedResource skips where there is no metadata, which has its own rule.
func (q inquiry) publishedResource() (lookup, error) {
	p, err := q.protection()
	if err != nil {
		return lookup{}, err
	}
	found := q.resourceMetadata(p)
	return found, cmp.Or(found.obstacle, scenario.Given(found.body != nil, "no protected resource metadata was found"))
}

func (q inquiry) rootMetadataURL() string {
	addresses := oauthmeta.ResourceURLs(q.endpoint())
	return addresses[len(addresses)-1]
}

// endpoints returns the target's URL, and the one that it redirects to.
func (q inquiry) endpoints() []*url.URL {
	endpoints := []*url.URL{q.endpoint()}
	if opening := q.Opening.Exchange; opening != nil && q.Server.Transport == features.HTTP {
		if final := webURL(opening.Request.URL); final != nil {
			endpoints = append(endpoints, final)
		}
	}
	return endpoints
}

func (q inquiry) coversEndpoint(body tree.Object) bool {
	return slices.ContainsFunc(q.endpoints(), oauthmeta.Resource{Resource: body.Text("resource")}.Covers)
}

func (q inquiry) resourceIsThisServer() error {
	found, err := q.publishedResource()
	if err != nil {
		return err
	}
	q.Cite(found.reply)
	resource := found.body.Text("resource")
	named, alias := webURL(resource), q.endpoint()
	switch {
	case named == nil || strings.Contains(resource, "#"):
		return scenario.Skip("the metadata has no usable resource")
	case q.coversEndpoint(found.body):
		return nil
	case isLocal(named) && isLocal(alias) && named.Port() == alias.Port():
		if alias.Host = named.Host; (oauthmeta.Resource{Resource: resource}).Covers(alias) {
			return scenario.Skip("the metadata calls this machine %s: use that name in the URL, as clients have to", named.Hostname())
		}
	}
	return scenario.Found(flaw.WrongValue.At("$.resource"), tree.Show(oauthmeta.Origin(q.endpoint())+q.endpoint().EscapedPath()), tree.Show(resource))
}
