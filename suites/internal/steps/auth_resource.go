package steps

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) resourceMetadataSteps(v *scenario.Vocabulary) {
	add := func(phrase string, step func(lookup) error) {
		v.Add(scenario.Isolated, phrase, func() error {
			p, err := w.protection()
			if err != nil {
				return err
			}
			return step(w.resourceMetadata(p))
		})
	}
	add("a JSON object is at the resource_metadata URL of the challenge or, with none named, at a well-known URL", w.resourceMetadataFound)
	add("the server's protected resource metadata", func(found lookup) error {
		if found.body == nil {
			return cmp.Or(found.obstacle, scenario.Skip("no protected resource metadata was found"))
		}
		w.cite(found.reply)
		return nil
	})
	add(`it is application/json, has a URL as "resource", and its lists are arrays of strings`, w.resourceMetadataShape)
	add(`its "resource" is the server's URL, or one above it on the same origin`, w.resourceIsThisServer)
	add(`its "authorization_servers" is an array of one or more issuer URLs`, listsIssuers)
}

// resourceMetadata looks where a client that got the server's 401 would.
func (w *World) resourceMetadata(p protection) lookup {
	refusal := p.refusal
	if !isUnauthorized(refusal) && len(p.answers) > 0 {
		refusal = p.answers[0].Reply // a wrong status has its own rule
	}
	challenge, _ := oauthmeta.BearerChallenge(refusal.Header)
	return w.findResourceMetadata(challenge.ResourceMetadata)
}

func (w *World) findResourceMetadata(named string) lookup {
	if named != "" {
		return w.lookUp([]string{named}, resourceMembers)
	}
	var addresses []string
	for _, endpoint := range w.endpoints() {
		for _, address := range oauthmeta.ResourceURLs(endpoint) {
			if !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
		}
	}
	return w.lookUp(addresses, resourceMembers)
}

func (w *World) rootMetadataURL() string {
	addresses := oauthmeta.ResourceURLs(w.endpoint())
	return addresses[len(addresses)-1]
}

// endpoints returns the target's URL, and the one that it redirects to.
func (w *World) endpoints() []*url.URL {
	endpoints := []*url.URL{w.endpoint()}
	if opening := w.Opening.Exchange; opening != nil && w.Server.Transport == features.HTTP {
		if final := webURL(opening.Request.URL); final != nil {
			endpoints = append(endpoints, final)
		}
	}
	return endpoints
}

func (w *World) coversEndpoint(body tree.Object) bool {
	return slices.ContainsFunc(w.endpoints(), oauthmeta.Resource{Resource: body.Text("resource")}.Covers)
}

func (w *World) resourceMetadataFound(found lookup) error {
	p, err := w.protection()
	w.cite(p.refusal)
	w.cite(found.reply)
	if err != nil || found.body != nil {
		return err
	}
	return cmp.Or(found.obstacle, scenario.Found(flaw.Missing, "protected resource metadata", strings.Join(found.misses, "; ")))
}

func (w *World) resourceMetadataShape(found lookup) error {
	var t tally
	checkDocument(&t, "", found, "scopes_supported", "bearer_methods_supported", "resource_signing_alg_values_supported")
	if !isResourceURL(found.body.Text("resource")) {
		t.add(found.evidence(), missingOr(flaw.WrongFormat, "$", found.body, "resource"), "resource as an absolute URL without a fragment", found.body.Describe("resource"))
	}
	return w.conclude(t, "")
}

func isResourceURL(text string) bool { return webURL(text) != nil && !strings.Contains(text, "#") }

func (w *World) resourceIsThisServer(found lookup) error {
	resource := found.body.Text("resource")
	if !isResourceURL(resource) {
		return scenario.Skip("the metadata has no usable resource")
	}
	if w.coversEndpoint(found.body) {
		return nil
	}
	named, alias := webURL(resource), w.endpoint()
	if isLocal(named) && isLocal(alias) && named.Port() == alias.Port() {
		if alias.Host = named.Host; (oauthmeta.Resource{Resource: resource}).Covers(alias) {
			return scenario.Skip("the metadata calls this machine %s: use that name in the URL, as clients have to", named.Hostname())
		}
	}
	return scenario.Found(flaw.WrongValue.At("$.resource"), tree.Show(oauthmeta.Origin(w.endpoint())+w.endpoint().EscapedPath()), tree.Show(resource))
}

func isIssuerURL(value any) bool {
	text, _ := value.(string)
	return webURL(text) != nil && !strings.ContainsAny(text, "?#")
}

func listsIssuers(found lookup) error {
	issuers := found.body.Array("authorization_servers")
	if len(issuers) == 0 || slices.ContainsFunc(issuers, func(issuer any) bool { return !isIssuerURL(issuer) }) {
		return scenario.Found(missingOr(flaw.WrongValue, "$", found.body, "authorization_servers"), "one or more URLs without a query or a fragment", found.body.Describe("authorization_servers"))
	}
	return nil
}
