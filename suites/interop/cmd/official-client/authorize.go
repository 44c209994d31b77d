package main

import (
	"fmt"
	"net/http"

	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
)

// metadataScenario expects this client id, and never fetches it. Another scenario would, so
// no other is given it.
const (
	metadataScenario = "auth/basic-cimd"
	metadataURL      = "https://conformance-test.local/client-metadata.json"
)

func authorizingClient(serverURL string, s scenario, login oauth.Login) (*http.Client, error) {
	options := oauth.Options{Login: login, ClientName: name, ClientID: s.ClientID, ClientSecret: s.ClientSecret, Issuer: s.Issuer}
	switch s.Name {
	case metadataScenario:
		options.ClientMetadataURL = metadataURL
	case "auth/client-credentials-basic":
		options.Login = nil
	}
	transport, err := oauth.NewTransport(serverURL, options)
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: transport}, nil
}

// browse stands in for the user: the suite's login page redirects without asking anything.
func browse(authorizationURL string) error {
	page, err := http.Get(authorizationURL)
	if err != nil {
		return err
	}
	defer page.Body.Close()
	if page.StatusCode != http.StatusOK {
		return fmt.Errorf("the login ended with HTTP %d", page.StatusCode)
	}
	return nil
}
