package clientsteps

import (
	"maps"
	"net/http"
	"net/url"
)

// The parts of an authorization server.
const (
	registrationEndpoint = "the registration endpoint"
	loginPage            = "the login page"
	tokenEndpoint        = "the token endpoint"
)

func authorizationSteps() []definition {
	steps := []definition{
		acts("the server's challenge names its metadata, at {string}", set1(asText, func(w *World, path string) {
			w.authority.resourceMetadataPath, w.authority.namesMetadata = path, true
		})),
		acts("{string} needs the scope {string}", set2(asText, asText, func(w *World, method, scope string) { w.authority.scopeNeeded[method] = scope })),
		acts("the issuer's metadata is only at {string}", set1(asText, func(w *World, path string) { w.authority.issuerMetadataPath = path })),
		acts("the issuer's metadata has {json}", set1(as[object], func(w *World, changes object) { maps.Copy(w.authority.metadata, changes) })),
		acts("the login comes back with {string} = {string}", set2(asText, asText, func(w *World, name, value string) { w.authority.callback.Set(name, value) })),
		acts("the client has the client id {string} and the secret {string}", set2(asText, asText, func(w *World, id, secret string) {
			w.authority.client.ClientID, w.authority.client.ClientSecret = id, secret
		})),
		acts("the client has a metadata document at {string}", set1(asText, func(w *World, address string) { w.authority.client.ClientMetadataURL = address })),
		acts("the client has no user", set(func(w *World) { w.authority.client.Login = nil })),
		acts("the issuer revokes its access tokens", set(func(w *World) { w.authority.access.Clear() })),

		checks("the client has fetched exactly: {text}", do1(asText, (*World).expectFetched)),
	}
	for _, party := range []string{registrationEndpoint, loginPage, tokenEndpoint} {
		steps = append(steps, wasGiven(party), wasGivenNothing(party))
	}
	for i, step := range steps {
		steps[i] = needs(hasIssuer, step)
	}
	return append(steps, gives(hasIssuer, acts(`the server takes only tokens of the issuer "ORIGIN/tenant"`, set(func(w *World) { w.authority = newAuthority(w) }))))
}

func (w *World) expectFetched(want string) error {
	var paths []string
	for _, r := range w.requestsNamed(http.MethodGet) {
		address, err := url.Parse(r.URL)
		if err != nil {
			return err
		}
		paths = append(paths, address.Path)
	}
	return expectList(paths, want)
}
