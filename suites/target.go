package suites

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Target is the server to judge. Set either URL or Command.
type Target struct {
	// Name labels the target in reports. It defaults to the URL or the command line.
	Name string

	// URL is the server's MCP endpoint.
	URL string
	// Header is sent with every request. Its values are treated as secrets.
	Header http.Header
	// Token is a bearer token.
	Token string
	// RoundTripper, if set, carries the HTTP requests.
	RoundTripper http.RoundTripper

	// Command is a stdio server's program and arguments.
	Command []string
	// Env holds KEY=VALUE pairs that the process gets on top of this one's environment.
	Env []string
	// Dir is the process's working directory.
	Dir string

	// Rerun is the command line that judges this target again, without a choice of rule.
	// It defaults to mcp-conform run with the URL or the command.
	Rerun []string
}

func (t Target) validate() error {
	if (t.URL == "") == (len(t.Command) == 0) {
		return errors.New("name the server by a URL or by a command, and not by both")
	}
	if address, err := url.Parse(t.URL); t.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return fmt.Errorf("%q is not an http or https URL, such as http://127.0.0.1:3000/mcp", t.redactor().Text(t.URL))
	}
	for name, values := range t.header() {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			return fmt.Errorf("the header %q has a character that HTTP does not allow, such as a line break", name)
		}
	}
	return nil
}

func (t Target) name() string { return cmp.Or(t.Name, t.URL, shellLine(t.Command)) }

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

var secretName = regexp.MustCompile(`(?i)token|secret|passw|credential|(^|[_-]|api)key|auth($|[_-])|(^|_)(pat|dsn)($|_)`)

// redactor knows the token, the header values, and the values of secret-looking
// environment variables, query parameters and flags.
func (t Target) redactor() *transcript.Redactor {
	header := t.header()
	var secrets []string
	for _, values := range header {
		for _, value := range values {
			_, afterScheme, _ := strings.Cut(value, " ")
			secrets = append(secrets, value, afterScheme)
		}
	}
	pairs := slices.Concat(os.Environ(), t.Env, t.Command)
	for i := 1; i < len(t.Command); i++ {
		if strings.HasPrefix(t.Command[i-1], "-") && !strings.Contains(t.Command[i-1], "=") {
			pairs = append(pairs, t.Command[i-1]+"="+t.Command[i])
		}
	}
	if address, err := url.Parse(t.URL); err == nil {
		password, _ := address.User.Password()
		secrets, pairs = append(secrets, password), append(pairs, strings.Split(address.RawQuery, "&")...)
	}
	for _, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); secretName.MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	return transcript.NewRedactor(secrets, slices.Collect(maps.Keys(header)))
}

// rerun returns the command that judges one rule again.
func (t Target) rerun(flags ...string) string {
	command := t.Rerun
	switch {
	case command != nil:
	case t.URL != "":
		command = []string{"mcp-conform", "run", t.URL}
	default:
		command = append([]string{"mcp-conform", "run", "--"}, t.Command...)
	}
	at := slices.Index(command, "--")
	if at < 0 {
		at = len(command)
	}
	return shellLine(slices.Concat(command[:at], flags, command[at:]))
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
