package clientsteps

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// The parts of an authorization server.
const (
	registrationEndpoint = "the registration endpoint"
	loginPage            = "the login page"
	tokenEndpoint        = "the token endpoint"
)

func authorizationSteps() []definition {
	steps := []definition{
		acts("the server's challenge names its metadata, at {string}", set1(asText, func(w *World, path string) { w.authority.resourceMetadataPath = path })),
		acts("the server's challenge does not name its metadata, which is at {string}", set1(asText, func(w *World, path string) {
			w.authority.resourceMetadataPath, w.authority.namesMetadata = path, false
		})),
		acts("{string} needs the scope {string}", set2(asText, asText, func(w *World, method, scope string) { w.authority.scopeNeeded[method] = scope })),
		acts("the issuer's metadata is only at {string}", set1(asText, func(w *World, path string) { w.authority.issuerMetadataPath = path })),
		acts("the issuer's metadata has {json}", set1(as[object], func(w *World, changes object) {
			maps.Copy(w.authority.metadata, changes)
			maps.DeleteFunc(w.authority.metadata, func(_ string, value any) bool { return value == nil })
		})),
		acts("the login comes back with {string} = {string}", set2(asText, asText, func(w *World, name, value string) { w.authority.callback.Set(name, value) })),
		acts("the client has the client id {string} and the secret {string}", set2(asText, asText, func(w *World, id, secret string) {
			w.authority.client.ClientID, w.authority.client.ClientSecret = id, secret
		})),
		acts("the client has a metadata document at {string}", set1(asText, func(w *World, address string) { w.authority.client.ClientMetadataURL = address })),
		acts("the client has no user", set(func(w *World) { w.authority.client.Login = nil })),
		acts("the issuer revokes its access tokens", set(func(w *World) { w.authority.access.Clear() })),

		acts("the client looks for OAuth metadata", do(func(w *World) error { return w.needsOAuth(false) })),
		acts("the client can log in", do(func(w *World) error { return w.needsOAuth(true) })),
		awaits("the client registers itself", do(func(w *World) error {
			return scenario.Given(w.shownTo(registrationEndpoint) != nil, "the client does not register itself")
		})),

		checks("the client has fetched, in this order: {text}", do1(asText, (*World).expectFetched)),
		checks("the login has asked for the scope {string}", do1(asText, func(w *World, scope string) error {
			if asked := w.fieldsGiven(loginPage).Text("scope"); !slices.Contains(strings.Fields(asked), scope) {
				return scenario.Expected("a login for the scope "+scope, cmp.Or(asked, "no scope"))
			}
			return nil
		})),
		checks("the login leads back to a registered address, on loopback or https", do((*World).expectSafeRedirect)),
		checks("the registration has the member {string}", do1(asText, func(w *World, name string) error {
			if w.fieldsGiven(registrationEndpoint).Text(name) == "" {
				return scenario.Expected(name+" in the registration", "none")
			}
			return nil
		})),
	}
	for _, party := range []string{registrationEndpoint, loginPage, tokenEndpoint} {
		steps = append(steps, wasGiven(party), checks(party+" was given nothing", do(func(w *World) error {
			if w.shownTo(party) != nil {
				return scenario.Expected("no request to "+party, "one")
			}
			return nil
		})))
	}
	for i, step := range steps {
		steps[i] = needs(hasIssuer, step)
	}
	return append(steps, gives(hasIssuer, acts(`the server takes only tokens of the issuer "ORIGIN/tenant"`, set(func(w *World) { w.authority = newAuthority(w) }))))
}

// needsOAuth skips for a program that leaves a 401 alone, or with login for one that never comes to the login page.
func (w *World) needsOAuth(login bool) error {
	if err := w.needsRoutine(); err != nil {
		return err
	}
	met := w.driver.meet(w.ctx, plainServer{w.revision, w.plain().serverOptions.Replies, true})
	switch {
	case !slices.ContainsFunc(met.fetched(), func(path string) bool { return strings.Contains(path, "/.well-known/") }):
		return scenario.Skip("the client does not use OAuth")
	case login && met.shownTo(loginPage) == nil:
		return scenario.Skip("the client did not come to the login page, which needs no browser: it only has to be fetched")
	}
	return nil
}

func (w *World) fieldsGiven(party string) tree.Object { return tree.AsObject(decode(w.shownTo(party))) }

func (w *World) fetched() (paths []string) {
	for _, r := range w.requestsNamed(http.MethodGet) {
		if address, err := url.Parse(r.URL); err == nil && address.Path != "/mcp" {
			paths = append(paths, address.Path)
		}
	}
	return paths
}

// expectFetched goes by the first request for each path, and lets others come between.
func (w *World) expectFetched(want string) error {
	wanted := strings.Split(want, ", ")
	var paths []string
	for _, path := range w.fetched() {
		if slices.Contains(wanted, path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if !slices.Equal(paths, wanted) {
		return expectList(w.fetched(), want)
	}
	return nil
}

func (w *World) expectSafeRedirect() error {
	text, registration := w.fieldsGiven(loginPage).Text("redirect_uri"), w.fieldsGiven(registrationEndpoint)
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" && (address.Scheme != "http" || !oauthmeta.IsLoopback(address)) {
		return scenario.Expected("a redirect_uri on loopback or https", cmp.Or(text, "none"))
	}
	// An issuer has to take any port on loopback.
	isIt := func(registered any) bool {
		other, err := url.Parse(fmt.Sprint(registered))
		return err == nil && other.Hostname() == address.Hostname() && other.Path == address.Path
	}
	if registration != nil && !slices.ContainsFunc(registration.Array("redirect_uris"), isIt) {
		return scenario.Expected("one of the redirect_uris "+registration.Describe("redirect_uris"), text)
	}
	return nil
}
