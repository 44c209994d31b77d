package hostconfig

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// entry is one server in a host's file.
type entry struct {
	keys
	codex codexKeys

	name   string
	offset int
	host   host
	// workspace is where relative paths start. If that is to be a directory that does not exist, missing names it.
	workspace, missing string
	// off is true if the host would not start the server.
	off bool
	// flaw says why the entry cannot be read.
	flaw error
}

// keys are what the hosts' entries have between them. A run finds the kind of HTTP transport itself.
type keys struct {
	Type    string   `json:"type"`
	Command command  `json:"command"`
	Args    []scalar `json:"args"`
	Cwd     string   `json:"cwd"`
	// Env has nil for a variable that is to be removed.
	Env     map[string]*scalar `json:"env"`
	EnvFile string             `json:"envFile"`

	URL           string            `json:"url"`
	HTTPURL       string            `json:"httpUrl"`
	ServerURL     string            `json:"serverUrl"`
	Headers       map[string]scalar `json:"headers"`
	HeadersHelper string            `json:"headersHelper"`

	SandboxEnabled bool `json:"sandboxEnabled"`
}

// decode reads the switches apart from the rest, so that an odd entry can be turned off.
func (e *entry) decode(decode func(into any) *typeError) {
	var switches struct {
		Disabled bool  `json:"disabled"`
		Enabled  *bool `json:"enabled"`
	}
	failure := decode(&switches)
	e.off = failure == nil && (switches.Disabled || switches.Enabled != nil && !*switches.Enabled)
	if failure = cmp.Or(failure, decode(&e.keys)); failure != nil {
		e.flaw, e.offset = errors.New(failure.cause), failure.offset
	}
	if e.Command.Args != nil || e.Command.Env != nil {
		e.Args, e.Env = e.Command.Args, e.Command.Env
	}
}

// url returns the URL, unless the host would run the entry's command instead.
func (e entry) url() string {
	if e.Command.Path != "" && e.host != geminiCLI && (e.Type == "stdio" || e.host == zed) {
		return ""
	}
	return cmp.Or(e.HTTPURL, e.ServerURL, e.URL)
}

// check returns why the entry is no server.
func (e entry) check() error {
	hasCommand, hasURL := e.Command.Path != "", e.url() != ""
	switch {
	case e.flaw != nil:
		return e.flaw
	case !hasCommand && !hasURL && e.host == zed:
		return errors.New(`the server has no "command" or "url"; if it is an extension's, only Zed knows how to start it`)
	case !hasCommand && !hasURL, hasCommand && hasURL && e.Type == "" && e.host != geminiCLI:
		return errors.New(`the server needs either a "command" or a "url"`)
	}
	return nil
}

// command is a program. Zed has also written it as an object, with the arguments and variables inside.
type command struct {
	Path string             `json:"path"`
	Args []scalar           `json:"args"`
	Env  map[string]*scalar `json:"env"`
}

func (c *command) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '{' {
		return errors.ErrUnsupported // which has the fields decoded as usual
	}
	return json.UnmarshalDecode(in, &c.Path)
}

// scalar is text that may be written as a number or a boolean. Null is empty.
type scalar string

func (s *scalar) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if kind := in.PeekKind(); kind != '0' && kind != 't' && kind != 'f' {
		return json.UnmarshalDecode(in, (*string)(s))
	}
	value, err := in.ReadValue()
	*s = scalar(value)
	return err
}
