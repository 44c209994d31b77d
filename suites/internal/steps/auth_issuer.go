package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// maxIssuers bounds how many hosts one document can send the run to.
const maxIssuers = 5

// issuer is an authorization server, and the search for its metadata.
type issuer struct {
	lookup
	name string
}

func (i issuer) subject() string { return named("authorization server", i.name) }

func (i issuer) flag(t *tally, key flaw.Key, expected, got string) {
	t.add(i.evidence(), key.In(i.subject()), expected, got)
}

// logsUsersIn is false for a server that has only grants without a user, such as client credentials.
func (i issuer) logsUsersIn() bool {
	grants := i.body.Array("grant_types_supported")
	return len(grants) == 0 || slices.Contains(grants, any("authorization_code"))
}

func (w *World) issuerSteps(v *scenario.Vocabulary) {
	add := func(phrase string, check func(*tally, issuer)) {
		v.Add(scenario.Isolated, phrase, func() error { return w.eachIssuer(check) })
	}
	add("each authorization server has a JSON object at one of its well-known URLs", issuerFound)
	add(`the "issuer" in each authorization server's metadata is, letter for letter, the name that it is listed by`, issuerMatches)
	add(`each authorization server's metadata is application/json and has the endpoints and "response_types_supported" that its grants need`, issuerComplete)
	add("each authorization server and each of its endpoints is https, or on a loopback address", issuerSecure)
	add(`each authorization server that logs users in has "S256" in "code_challenge_methods_supported"`, issuerHasS256)
	add(`each authorization server that logs users in has a "registration_endpoint" or takes client ID metadata documents`, issuerRegisters)
}

// issuerAtOrigin is the authorization server of 2025-03-26, which has no resource metadata.
func (w *World) issuerAtOrigin() issuer {
	origin := oauthmeta.Origin(w.endpoint())
	return issuer{w.lookUp(oauthmeta.IssuerURLs(webURL(origin))[:1], issuerMembers), origin}
}

func (w *World) issuers() (issuers []issuer, err error) {
	if w.Revision < protocol.Rev20250618 {
		return []issuer{w.issuerAtOrigin()}, nil
	}
	p, err := w.protection()
	if err != nil {
		return nil, err
	}
	resource := w.resourceMetadata(p)
	listed := resource.body.Array("authorization_servers")
	if w.all = len(listed) <= maxIssuers; !w.all {
		w.remark = fmt.Sprintf("checked the first %d of %d authorization servers", maxIssuers, len(listed))
	}
	for _, value := range listed[:min(len(listed), maxIssuers)] {
		if name, _ := value.(string); isIssuerURL(name) {
			found := w.lookUp(oauthmeta.IssuerURLs(webURL(name)), issuerMembers)
			if found.reply.Exchange == nil {
				found.reply = resource.reply // the evidence is then where it is listed
			}
			issuers = append(issuers, issuer{found, name})
		}
	}
	if issuers == nil {
		return nil, cmp.Or(resource.obstacle, scenario.Skip("no authorization server is named"))
	}
	return issuers, nil
}

// eachIssuer runs a check, which calls see for each server that it could judge.
func (w *World) eachIssuer(check func(*tally, issuer)) error {
	issuers, err := w.issuers()
	if err != nil {
		return err
	}
	var t tally
	var obstacle error
	for _, i := range issuers {
		check(&t, i)
		w.cite(i.reply)
		if w.judgeSubject(i.subject()); i.body == nil {
			obstacle = cmp.Or(obstacle, i.obstacle)
			w.miss(i.subject())
		}
	}
	if t.findings == nil && obstacle != nil {
		return obstacle
	}
	return w.conclude(t, "no authorization server has metadata that this applies to")
}

func issuerFound(t *tally, i issuer) {
	t.see()
	if i.body == nil && i.obstacle == nil {
		i.flag(t, flaw.Missing, "authorization server metadata", strings.Join(i.misses, "; "))
	}
}

func issuerMatches(t *tally, i issuer) {
	if i.body == nil {
		return
	}
	if t.see(); i.body.Text("issuer") != i.name {
		i.flag(t, missingOr(flaw.WrongValue, "$", i.body, "issuer"), "issuer "+tree.Show(i.name), i.body.Describe("issuer"))
	}
}

func issuerComplete(t *tally, i issuer) {
	if i.body == nil {
		return
	}
	t.see()
	checkDocument(t, i.subject(), i.lookup, "response_types_supported", "grant_types_supported", "scopes_supported")
	endpoints := []string{"token_endpoint"}
	if i.logsUsersIn() {
		endpoints = append(endpoints, "authorization_endpoint")
		if i.body.Get("response_types_supported") == nil {
			i.flag(t, flaw.Missing.At("$.response_types_supported"), "response_types_supported", "none")
		}
	}
	for _, name := range endpoints {
		if webURL(i.body.Text(name)) == nil {
			i.flag(t, missingOr(flaw.WrongFormat, "$", i.body, name), name+" as an absolute URL", i.body.Describe(name))
		}
	}
}

func issuerSecure(t *tally, i issuer) {
	t.see()
	addresses := map[string]string{"$.issuer": i.name}
	for _, name := range []string{"authorization_endpoint", "token_endpoint", "registration_endpoint", "revocation_endpoint", "introspection_endpoint", "jwks_uri"} {
		addresses["$."+name] = i.body.Text(name)
	}
	for path, address := range addresses {
		if u := webURL(address); u != nil && u.Scheme != "https" && !isLocal(u) {
			i.flag(t, flaw.WrongValue.At(path), "https", address)
		}
	}
}

func issuerHasS256(t *tally, i issuer) {
	if i.body == nil || !i.logsUsersIn() {
		return
	}
	const member = "code_challenge_methods_supported"
	if t.see(); !slices.Contains(i.body.Array(member), any("S256")) {
		i.flag(t, missingOr(flaw.WrongValue, "$", i.body, member), member+` with "S256"`, i.body.Describe(member))
	}
}

func issuerRegisters(t *tally, i issuer) {
	if i.body == nil || !i.logsUsersIn() {
		return
	}
	if t.see(); i.body.Text("registration_endpoint") == "" && !i.body.Declares("client_id_metadata_document_supported") {
		i.flag(t, flaw.Missing.At("$.registration_endpoint"), "registration_endpoint or client_id_metadata_document_supported", "neither")
	}
}
