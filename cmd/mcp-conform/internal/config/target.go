package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/suites"
)

// idleConnections is enough for every scenario that runs at once to keep its connection.
const idleConnections = 64

// Target is a server as a user describes it: its credentials are named, and not yet fetched.
type Target struct {
	suites.Target
	// NoStart turns the file's start command off.
	NoStart  bool
	TokenEnv string
	OAuth    OAuth
	CACert   string

	// blame says where a wrong value came from.
	blame func(flag, key string, cause error) error
}

func blameFlag(flag, _ string, cause error) error { return fmt.Errorf("%s: %w", flag, cause) }

// sets reports whether t has a value for one of the keys that Resolve may refuse.
func (t Target) sets(key string) bool {
	return map[string]bool{
		"tokenEnv": t.TokenEnv != "", "caCert": t.CACert != "",
		"oauth": t.OAuth.wanted(), "oauth.clientSecretEnv": t.OAuth.ClientSecretEnv != "",
	}[key]
}

// Resolve reads the variables and files that t names. A browser login will give its URL to openLogin.
// Errors repeat no value, which may be a secret.
func (t Target) Resolve(openLogin func(url string) error) (suites.Target, error) {
	target, blame := t.Target, t.blame
	if blame == nil {
		blame = blameFlag
	}
	var err error
	switch {
	case t.URL == "" && (len(t.Header) > 0 || t.Start+t.TokenEnv+t.CACert != "" || t.OAuth.wanted()):
		return target, errors.New("--start, --header, --token-env, --ca-cert and OAuth are for a URL; give a command its secrets with --env")
	case t.URL != "" && t.Start == "" && len(t.Env) > 0:
		return target, errors.New("--env is for a command or --start; give a URL its secrets with --header or --token-env")
	case t.TokenEnv != "" && t.OAuth.wanted():
		return target, errors.New("give --token-env or OAuth, not both")
	case t.TokenEnv != "":
		if target.Token, err = secretIn(t.TokenEnv); err != nil {
			return target, blame("--token-env", "tokenEnv", err)
		}
	}
	if target.RoundTripper, err = Trusting(t.CACert); err != nil {
		return target, blame("--ca-cert", "caCert", err)
	}
	if err := target.Validate(); err != nil || !t.OAuth.wanted() {
		return target, err
	}
	if err := t.OAuth.check(); err != nil {
		return target, blame("OAuth", "oauth", err)
	}
	var secret string
	if t.OAuth.ClientSecretEnv != "" {
		if secret, err = secretIn(t.OAuth.ClientSecretEnv); err != nil {
			return target, blame("--oauth-client-secret-env", "oauth.clientSecretEnv", err)
		}
	}
	target.Secrets = append(target.Secrets, secret)
	target.GetToken = (&authorization{OAuth: t.OAuth, secret: secret, target: target, openLogin: openLogin}).token
	return target, nil
}

func secretIn(variable string) (string, error) {
	secret := strings.TrimSpace(os.Getenv(variable))
	if secret == "" {
		return "", errors.New("the variable that it names is empty or not set; give its name, not its value")
	}
	if !httpguts.ValidHeaderFieldValue(secret) {
		return "", fmt.Errorf("the value of %s has a control character", variable)
	}
	return secret, nil
}

// Trusting returns a transport that trusts the certificates in a PEM file, beside the system's.
// Without a file it returns nil.
func Trusting(file string) (http.RoundTripper, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := textfile.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s has no PEM certificate, which starts with -----BEGIN CERTIFICATE-----", file)
	}
	pool := httpwire.NewProbePool(idleConnections)
	pool.TLSClientConfig = &tls.Config{RootCAs: roots}
	return pool, nil
}
