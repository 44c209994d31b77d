package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/config"
)

// targetFlags say how to reach one server. Their errors repeat no value, which may be a secret.
type targetFlags struct {
	target  config.Target
	headers []string
}

// serverFlags are those of targetFlags that make sense for one server only.
var serverFlags = []string{
	"start", "header", "token-env", "env",
	"oauth-login", "oauth-client-id", "oauth-client-secret-env", "oauth-issuer", "oauth-scope", "oauth-port",
}

func (f *targetFlags) register(cmd *cobra.Command) {
	flags, t := cmd.Flags(), &f.target
	flags.StringVar(&t.Start, "start", "", "run the shell `COMMAND` that serves the URL, and end it afterwards")
	flags.StringArrayVar(&t.Env, "env", nil, "set `NAME=VALUE` for a launched server (repeatable)")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with every HTTP request (repeatable)")
	flags.StringVar(&t.TokenEnv, "token-env", "", "send the bearer token that is in the environment variable `NAME`")
	flags.BoolVar(&t.OAuth.Login, "oauth-login", false, "get a token by logging in with a browser")
	flags.StringVar(&t.OAuth.ClientID, "oauth-client-id", "", "get a token as the registered client `ID`")
	flags.StringVar(&t.OAuth.ClientSecretEnv, "oauth-client-secret-env", "", "take that client's secret from the environment variable `NAME`")
	flags.StringVar(&t.OAuth.Issuer, "oauth-issuer", "", "trust only the authorization server at `URL`")
	flags.StringArrayVar(&t.OAuth.Scopes, "oauth-scope", nil, "ask for `SCOPE` (repeatable)")
	flags.Uint16Var(&t.OAuth.Port, "oauth-port", 0, "receive the browser on `PORT` of 127.0.0.1 (default: a free one)")
	flags.StringVar(&t.CACert, "ca-cert", "", "also trust the certificates in the PEM `FILE`")
}

// parse returns what the command line says about the server, which may be nothing.
func (f *targetFlags) parse(cmd *cobra.Command, args []string) (config.Target, error) {
	target := f.target
	target.NoStart = cmd.Flag("start").Changed && target.Start == ""
	switch dash := cmd.ArgsLenAtDash(); {
	case len(args) == 0:
	case dash > 0:
		return target, errors.New("give a URL or a command, not both")
	case dash == 0:
		target.Command = args
	case len(args) > 1 || !strings.Contains(args[0], "://"):
		return target, errors.New("give one URL that starts with http:// or https://, or put -- before a command")
	default:
		target.URL = args[0]
	}
	for _, pair := range target.Env {
		if name, _, found := strings.Cut(pair, "="); !found || name == "" {
			return target, errors.New("--env takes NAME=VALUE")
		}
	}
	target.Header = http.Header{}
	for _, header := range f.headers {
		name, value, found := strings.Cut(header, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) {
			return target, errors.New("--header takes 'NAME: VALUE'")
		}
		if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(value) {
			return target, fmt.Errorf("--header %s: the value has a control character", name)
		}
		target.Header.Add(name, value)
	}
	return target, nil
}

// refuseWith is for a mode that brings its own servers, and so takes no arguments and none of the named flags.
func refuseWith(mode string, cmd *cobra.Command, args []string, flags ...string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no URL or command", mode)
	}
	for _, name := range flags {
		if cmd.Flag(name).Changed {
			return fmt.Errorf("%s takes no --%s", mode, name)
		}
	}
	return nil
}

// loginOpener prints a login's URL, and opens it too if a person is watching.
func loginOpener(stderr io.Writer) func(string) error {
	return func(url string) error {
		if isTerminal(stderr) {
			fmt.Fprint(stderr, eraseLine)
			browser.Stdout = stderr                  // stdout may be a report
			go func() { _ = browser.OpenURL(url) }() // it may block, and without a browser the printed URL will do
		}
		_, err := fmt.Fprintln(stderr, "Log in at", url)
		return err
	}
}
