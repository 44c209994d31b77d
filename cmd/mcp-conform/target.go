package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcp-conform/suites"
)

// targetFlags say which server to judge, and how to reach it.
// Their errors repeat no value, which may be a secret.
type targetFlags struct {
	demo     bool
	faults   []string
	headers  []string
	tokenEnv string
	env      []string
}

func (f *targetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.demo, "demo", false, "judge the built-in fake server")
	flags.StringArrayVar(&f.faults, "fault", nil, "with --demo, give the fake the fault `NAME` (repeatable)")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with every HTTP request (repeatable)")
	flags.StringVar(&f.tokenEnv, "token-env", "", "send the bearer token that is in the environment variable `NAME`")
	flags.StringArrayVar(&f.env, "env", nil, "set `NAME=VALUE` for a launched server (repeatable)")
}

// parse returns the target, which for the demo is still empty. dash is the number of args
// before "--", or -1.
func (f *targetFlags) parse(args []string, dash int) (suites.Target, error) {
	var target suites.Target
	httpFlags := len(f.headers) > 0 || f.tokenEnv != ""
	switch {
	case f.demo && (len(args) > 0 || httpFlags || len(f.env) > 0):
		return target, errors.New("--demo takes no URL, command, --header, --token-env or --env")
	case f.demo:
		return target, nil
	case len(f.faults) > 0:
		return target, errors.New("--fault needs --demo")
	case len(args) == 0:
		return target, errors.New("name a server: a URL, -- and a command, or --demo")
	case dash > 0:
		return target, errors.New("give a URL or a command, not both")
	case dash == 0 && httpFlags:
		return target, errors.New("--header and --token-env are for a URL; give a command its secrets with --env")
	case dash == 0:
		return f.command(args)
	case len(args) > 1 || !strings.Contains(args[0], "://"):
		return target, errors.New("give one URL that starts with http:// or https://, or put -- before a command")
	case len(f.env) > 0:
		return target, errors.New("--env is for a command; give a URL its secrets with --header or --token-env")
	}
	return f.endpoint(args[0])
}

func (f *targetFlags) command(args []string) (suites.Target, error) {
	for _, pair := range f.env {
		if name, _, found := strings.Cut(pair, "="); !found || name == "" {
			return suites.Target{}, errors.New("--env takes NAME=VALUE")
		}
	}
	return suites.Target{Command: args, Env: f.env}, nil
}

func (f *targetFlags) endpoint(url string) (suites.Target, error) {
	target := suites.Target{URL: url, Header: http.Header{}}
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
	if f.tokenEnv != "" {
		if target.Token = strings.TrimSpace(os.Getenv(f.tokenEnv)); target.Token == "" {
			return target, errors.New("the variable that --token-env names is empty or not set; give its name, not its value")
		}
		if !httpguts.ValidHeaderFieldValue(target.Token) {
			return target, fmt.Errorf("the token in %s has a control character", f.tokenEnv)
		}
	}
	return target, nil
}
