package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcp-conform/internal/redact"
	"github.com/mcpconform/mcp-conform/internal/variables"
	"github.com/mcpconform/mcp-conform/suites"
)

// targetKeys are the keys under target.
type targetKeys struct {
	URL      string            `json:"url"`
	Start    string            `json:"start"`
	Command  []string          `json:"command"`
	Dir      string            `json:"dir"`
	Env      map[string]string `json:"env"`
	Headers  map[string]string `json:"headers"`
	TokenEnv string            `json:"tokenEnv"`
	OAuth    OAuth             `json:"oauth"`
	CACert   string            `json:"caCert"`
}

func (f *File) checkTarget() error {
	keys := f.document.Target
	switch {
	case keys == nil:
		return nil
	case (keys.URL == "") == (len(keys.Command) == 0):
		return f.source.Errorf("target", "give either a url or a command")
	case keys.TokenEnv != "" && keys.OAuth.wanted():
		return f.source.Errorf("target.oauth", "give either tokenEnv or oauth")
	case keys.URL != "" && keys.Start == "" && (keys.Dir != "" || len(keys.Env) > 0):
		return f.source.Errorf("target", "dir and env are for a command, or for a url with a start")
	case keys.URL == "" && (keys.Start+keys.TokenEnv+keys.CACert != "" || len(keys.Headers) > 0 || keys.OAuth.wanted()):
		return f.source.Errorf("target", "start, headers, tokenEnv, oauth and caCert are for a url; give a command its secrets in env")
	}
	return nil
}

// HasTarget reports whether the file names a server.
func (f *File) HasTarget() bool { return f.document.Target != nil }

// Describes reports whether the file's target is the one that the flags name, or they name none.
// Only then may it be given the file's credentials.
func (f *File) Describes(flags Target) bool {
	if !f.HasTarget() || flags.URL == "" && len(flags.Command) == 0 {
		return f.HasTarget()
	}
	e := expansion{file: f}
	server := e.server()
	if e.err != nil || server.URL != flags.URL || !slices.Equal(server.Command, flags.Command) {
		return false
	}
	// The same words are another program in another directory.
	here, _ := os.Stat(".")
	there, _ := os.Stat(server.Dir)
	return flags.URL != "" || os.SameFile(here, there)
}

// Target returns the file's target with flags laid over it. What they replace is not expanded,
// so its variables need not be set.
func (f *File) Target(flags Target) (Target, error) {
	keys, e := f.document.Target, expansion{file: f}
	target, server := flags, e.server()
	target.Name = cmp.Or(redact.URL(keys.URL).String(), strings.Join(redact.Masked(keys.Command), " "))
	target.blame = func(flag, key string, cause error) error {
		if flags.sets(key) {
			return blameFlag(flag, key, cause)
		}
		return f.source.Errorf("target."+key, "%v", cause)
	}
	target.URL, target.Command, target.Dir = server.URL, server.Command, server.Dir
	if flags.Start != "" {
		target.Dir = ""
	} else if !flags.NoStart {
		target.Start = e.start(flags.Env)
	}
	if target.URL == "" || target.Start != "" {
		target.Env = append(e.env(flags.Env), flags.Env...)
	}
	if target.CACert == "" {
		target.CACert = f.resolve(e.text("caCert", keys.CACert))
	}

	flagsAuthorize := flags.TokenEnv != "" || flags.OAuth.wanted() || flags.Header.Get("Authorization") != ""
	if !flagsAuthorize {
		target.TokenEnv = keys.TokenEnv
	}
	if !flagsAuthorize || flags.OAuth.wanted() {
		target.OAuth = e.oauth(flags.OAuth)
	}
	target.Header = e.header(flags.Header, flagsAuthorize)
	target.Secrets = e.secrets
	return target, e.err
}

// expansion expands the variables under target, and keeps their values and the first error.
type expansion struct {
	file    *File
	secrets []string
	err     error
}

func (e *expansion) fail(key string, cause error) {
	if e.err == nil && cause != nil {
		e.err = e.file.source.Errorf("target."+key, "%v", cause)
	}
}

// lookup refuses an empty value too, which is what CI gives for a secret that it does not have.
func (e *expansion) lookup(name string) (string, error) {
	if !variables.IsName(name) {
		return "", fmt.Errorf("%q is not the name of a variable; write $${ for a plain ${", name)
	}
	value := os.Getenv(name)
	if value == "" {
		return "", fmt.Errorf("the variable %s is empty or not set", name)
	}
	e.secrets = append(e.secrets, value, strings.TrimSpace(value))
	return value, nil
}

func (e *expansion) text(key, text string) string {
	expanded, err := variables.Expand(text, e.lookup)
	e.fail(key, err)
	return expanded
}

func (e *expansion) server() suites.Target {
	keys := e.file.document.Target
	server := suites.Target{URL: e.text("url", keys.URL), Dir: e.file.resolve(cmp.Or(e.text("dir", keys.Dir), "."))}
	for i, word := range keys.Command {
		server.Command = append(server.Command, e.text(fmt.Sprintf("command[%d]", i), word))
	}
	if keys.URL != "" && e.err == nil && server.Validate() != nil {
		e.fail("url", errors.New("give an http or https URL, such as http://127.0.0.1:3000/mcp"))
	}
	if info, err := os.Stat(server.Dir); err != nil || !info.IsDir() {
		e.fail("dir", fmt.Errorf("there is no directory %q", keys.Dir))
	}
	return server
}

// start checks the command's variables but leaves them to the shell, so that no value is read as a command.
func (e *expansion) start(flags []string) string {
	keys := e.file.document.Target
	_, err := variables.Expand(keys.Start, func(name string) (string, error) {
		if _, own := keys.Env[name]; own || assigns(flags, name) || !variables.IsName(name) {
			return "", nil
		}
		return e.lookup(name)
	})
	e.fail("start", err)
	return keys.Start
}

func (e *expansion) env(replaced []string) (pairs []string) {
	env := e.file.document.Target.Env
	for _, name := range sortedKeys(env) {
		if !assigns(replaced, name) {
			pairs = append(pairs, name+"="+e.text("env."+name, env[name]))
		}
	}
	return pairs
}

func assigns(pairs []string, name string) bool {
	return slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

func (e *expansion) header(flags http.Header, flagsAuthorize bool) http.Header {
	headers, merged := e.file.document.Target.Headers, http.Header{}
	for _, name := range sortedKeys(headers) {
		if flags.Values(name) != nil || flagsAuthorize && strings.EqualFold(name, "Authorization") {
			continue
		}
		value := strings.TrimSpace(e.text("headers."+name, headers[name]))
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			e.fail("headers."+name, errors.New("the name or the value has a character that HTTP does not allow"))
		}
		merged.Add(name, value)
	}
	maps.Copy(merged, flags)
	return merged
}

func (e *expansion) oauth(flags OAuth) OAuth {
	keys, merged := e.file.document.Target.OAuth, flags
	// A person who asks to log in is not the client that CI uses, and CI cannot log in.
	if !flags.Login || keys.Login {
		merged.Login = flags.Login || keys.Login && flags.ClientSecretEnv == ""
		merged.ClientSecretEnv = cmp.Or(flags.ClientSecretEnv, keys.ClientSecretEnv)
		if merged.ClientID == "" {
			merged.ClientID = e.text("oauth.clientId", keys.ClientID)
		}
	}
	if merged.Issuer == "" {
		merged.Issuer = e.text("oauth.issuer", keys.Issuer)
	}
	if merged.Scopes == nil {
		merged.Scopes = keys.Scopes
	}
	merged.Port = cmp.Or(flags.Port, keys.Port)
	return merged
}
