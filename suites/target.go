package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
)

// Target is the server to judge. Set one of URL, Handler and Command.
type Target struct {
	// Name labels the target in reports. It defaults to the URL or the command line, with all that
	// is not plainly harmless masked.
	Name string

	// URL is the server's MCP endpoint.
	URL string
	// Header is sent with every request. Its values are treated as secrets.
	Header http.Header
	// Token is a bearer token.
	Token string
	// GetToken, if set, is called before the first request and replaces Token. It is called again whenever the token has expired.
	GetToken func(context.Context) (string, error)
	// RoundTripper, if set, carries the HTTP requests.
	RoundTripper http.RoundTripper
	// Start is a shell command that serves URL. The run waits for it to answer, for up to
	// Options.StartTimeout, and ends it and its descendants afterwards. It is refused if something
	// already listens there.
	Start string

	// Handler is a server in this process. It is served on loopback while the run lasts,
	// and URL is then only the endpoint's path, which defaults to /mcp.
	Handler http.Handler

	// Command is a stdio server's program and arguments.
	Command []string

	// Env holds KEY=VALUE pairs that the process of Command or Start gets on top of this one's environment.
	// A KEY alone removes that variable. Command is looked for on the PATH that it gets.
	Env []string
	// Dir is the process's working directory.
	Dir string

	// Secrets are kept out of reports, as the token and the header values are,
	// if they have eight characters or more.
	Secrets []string
	// Rerun is the command line that judges this target again, without a choice of rule.
	// It defaults to mcp-conform run with the URL or the command, masked as in Name.
	Rerun []string

	// others are the rest of the run's targets. A gateway may read the file that holds all their secrets.
	others []Target
	// started is set once the run has started the server of Start.
	started conns.Started
}

// Validate returns the error that [Run] would return for t.
func (t Target) Validate() error {
	if t.Handler != nil {
		if len(t.Command) > 0 || t.Start != "" || !strings.HasPrefix(t.handlerPath(), "/") {
			return errors.New("a target with a Handler has no Command or Start, and its URL is only a path, such as /mcp")
		}
		t.URL = "http://127.0.0.1" + t.handlerPath()
	}
	if (t.URL == "") == (len(t.Command) == 0) {
		return errors.New("name the server by a URL or by a command, and not by both")
	}
	if t.URL == "" && (t.Start != "" || t.GetToken != nil) {
		return errors.New("a start command and a token are for a server with a URL")
	}
	if _, ok := httpwire.ParseURL(t.URL); t.URL != "" && !ok {
		return fmt.Errorf("%q is not an http or https URL, such as http://127.0.0.1:3000/mcp", t.redactor().Text(redact.URL(t.URL).String()))
	}
	for name, values := range t.header() {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			return fmt.Errorf("the header %q has a character that HTTP does not allow, such as a line break", name)
		}
	}
	return nil
}

func (t Target) name() string {
	return cmp.Or(t.Name, redact.URL(t.URL).String(), plaintext.ShellLine(redact.Masked(t.Command)))
}

func (t Target) header() http.Header {
	header := http.Header{}
	for name, values := range t.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	if address, err := url.Parse(t.URL); err == nil && address.User != nil {
		password, _ := address.User.Password()
		(&http.Request{Header: header}).SetBasicAuth(address.User.Username(), password)
	}
	if t.Token != "" {
		header.Set("Authorization", "Bearer "+t.Token)
	}
	return header
}

func (t Target) redactor() *redact.Redactor {
	var given []redact.Target
	for _, each := range append([]Target{t}, t.others...) {
		given = append(given, redact.Target{URL: each.URL, Header: each.header(), Command: each.Command, Start: each.Start, Env: each.Env, Secrets: each.Secrets})
	}
	return redact.New(given...)
}

// rerun returns the command that judges one rule again.
func (t Target) rerun(flags ...string) string {
	command := t.Rerun
	switch {
	case command != nil:
	case t.Start != "":
		command = []string{"mcp-conform", "run", redact.URL(t.URL).String(), "--start", redact.Shell(t.Start).String()}
	case t.URL != "":
		command = []string{"mcp-conform", "run", redact.URL(t.URL).String()}
	default:
		command = append([]string{"mcp-conform", "run", "--"}, redact.Masked(t.Command)...)
	}
	at := slices.Index(command, "--")
	if at < 0 {
		at = len(command)
	}
	return plaintext.ShellLine(slices.Concat(command[:at], flags, command[at:]))
}
