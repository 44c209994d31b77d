package oauth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
)

func ExampleNewBrowserLogin() {
	server := protectedServer()
	defer server.Close()

	login, err := oauth.NewBrowserLogin(0, func(authorizationURL string) error {
		// A real program prints the URL or starts a browser. This server's page asks nothing.
		page, err := http.Get(authorizationURL)
		if err != nil {
			return err
		}
		return page.Body.Close()
	})
	if err != nil {
		panic(err)
	}
	defer login.Close()

	transport, err := oauth.NewTransport(server.URL+"/mcp", oauth.Options{Login: login, ClientName: "my-app"})
	if err != nil {
		panic(err)
	}
	client := &http.Client{Transport: transport} // for mcpclient.Options.HTTPClient

	response, err := client.Get(server.URL + "/mcp")
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	// Output:
	// granted: authorization_code
	// 200 OK
}

func ExampleNewTransport_clientCredentials() {
	server := protectedServer()
	defer server.Close()

	transport, err := oauth.NewTransport(server.URL+"/mcp", oauth.Options{
		ClientID: "nightly-job", ClientSecret: "secret", Issuer: server.URL,
	})
	if err != nil {
		panic(err)
	}
	client := &http.Client{Transport: transport}

	response, err := client.Get(server.URL + "/mcp")
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	// Output:
	// granted: client_credentials
	// 200 OK
}

// protectedServer is its own authorization server, and grants whatever it is asked for.
func protectedServer() *httptest.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	routes.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"client_id": "id"}`) })
	routes.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		response := url.Values{"code": {"code"}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+response.Encode(), http.StatusFound)
	})
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("granted:", r.FormValue("grant_type"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "token", "token_type": "Bearer"}`)
	})
	return httptest.NewServer(routes)
}
