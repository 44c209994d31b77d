package hostconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/variables"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// entry is one server in a host's file. Its type is left out, since a run finds the transport itself.
type entry struct {
	Command        string            `json:"command"`
	Args           []scalar          `json:"args"`
	Cwd            string            `json:"cwd"`
	Env            map[string]scalar `json:"env"`
	EnvFile        string            `json:"envFile"`
	URL            string            `json:"url"`
	Headers        map[string]scalar `json:"headers"`
	Disabled       bool              `json:"disabled"`
	Enabled        *bool             `json:"enabled"`
	SandboxEnabled bool              `json:"sandboxEnabled"`

	name   string
	offset int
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

// Server is a target, or the report of one that cannot be run.
type Server struct {
	Target suites.Target
	Failed *reports.Target
}

// Servers returns the servers with the given names. Without names it returns all that are not disabled,
// and the names of those that are.
func (f *File) Servers(names []string) (servers []Server, disabled []string, err error) {
	var all []string
	for _, e := range f.entries {
		all = append(all, e.name)
	}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, nil, fmt.Errorf("%s has no server named %q; it has %q", f.path, name, all)
		}
	}
	for _, e := range f.entries {
		switch picked := slices.Contains(names, e.name); {
		case len(names) > 0 && !picked:
		case !picked && (e.Disabled || e.Enabled != nil && !*e.Enabled):
			disabled = append(disabled, e.name)
		case !picked && e.SandboxEnabled:
			servers = append(servers, f.failed(e, "its host runs it in a sandbox, and mcp-conform has none", "To run it without one, name it with --server."))
		default:
			servers = append(servers, f.server(e))
		}
	}
	if len(servers) == 0 {
		return nil, nil, fmt.Errorf("every server in %s is disabled; --server NAME judges one all the same", f.path)
	}
	return servers, disabled, nil
}

func (f *File) failed(e entry, cause, try string) Server {
	transport := features.Stdio
	if e.URL != "" {
		transport = features.HTTP
	}
	return Server{Failed: &reports.Target{
		Name: e.name, Transport: transport, Problem: &reports.Problem{Cause: f.place(e.offset) + ": " + cause, Try: try},
	}}
}

func (f *File) server(e entry) Server {
	x := expansion{file: f, entry: e}
	target := suites.Target{Name: e.name}
	switch {
	case (e.URL == "") == (e.Command == ""):
		x.err = errors.New(`the server needs either a "command" or a "url"`)
	case e.URL != "":
		target.URL, target.Header = x.text(e.URL), http.Header{}
		for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
			target.Header.Add(name, strings.TrimSpace(x.text(string(e.Headers[name]))))
		}
	default:
		x.process(&target)
	}
	target.Secrets = x.secrets
	if err := cmp.Or(x.err, target.Validate()); err != nil {
		return f.failed(e, transcript.NewRedactor(x.secrets, nil).Text(err.Error()), "Correct that, or pick the other servers with --server.")
	}
	return Server{Target: target}
}

// expansion expands the variables of one entry, and keeps the secret ones and the first error.
type expansion struct {
	file    *File
	entry   entry
	secrets []string
	err     error
}

func (x *expansion) process(target *suites.Target) {
	e := x.entry
	target.Command, target.Dir = []string{x.text(e.Command)}, x.path(e.Cwd)
	for _, arg := range e.Args {
		target.Command = append(target.Command, x.text(string(arg)))
	}
	if info, err := os.Stat(target.Dir); err != nil || !info.IsDir() {
		x.err = cmp.Or(x.err, fmt.Errorf("there is no directory %q", e.Cwd))
	}
	if e.EnvFile != "" {
		var err error
		target.Env, err = readEnvFile(x.path(e.EnvFile))
		x.err = cmp.Or(x.err, err)
		for _, pair := range target.Env {
			_, value, _ := strings.Cut(pair, "=")
			x.secrets = append(x.secrets, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		target.Env = append(target.Env, name+"="+x.text(string(e.Env[name])))
	}
}

func (x *expansion) path(text string) string {
	if text = x.text(text); filepath.IsAbs(text) {
		return text
	}
	return filepath.Join(x.file.workspace, text)
}

func (x *expansion) text(text string) string {
	expanded, err := variables.Expand(text, x.lookup)
	x.err = cmp.Or(x.err, err)
	return expanded
}

// lookup knows the variables of every host, since their names do not clash.
func (x *expansion) lookup(name string) (string, error) {
	switch name {
	case "workspaceFolder":
		return x.file.workspace, nil
	case "workspaceFolderBasename":
		return filepath.Base(x.file.workspace), nil
	case "userHome":
		return os.UserHomeDir()
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	}
	if id, isInput := strings.CutPrefix(name, "input:"); isInput {
		return x.input(id)
	}
	variable := strings.TrimPrefix(name, "env:")
	if value, set := x.secret(variable); set {
		return value, nil
	}
	// Bridges such as mcp-remote take a reference in their arguments, and expand it from their own env.
	if own, found := x.entry.Env[name]; found && !strings.Contains(string(own), "${"+name) {
		return "${" + name + "}", nil
	}
	if !variables.IsName(variable) {
		return "", fmt.Errorf("only its host can resolve ${%s}", name)
	}
	return "", fmt.Errorf("the variable %s is not set", variable)
}

func (x *expansion) input(id string) (string, error) {
	variable := "MCP_INPUT_" + variables.NameFor(id)
	if value, set := x.secret(variable); set {
		return value, nil
	}
	for _, declared := range x.file.inputs {
		if declared.ID == id && declared.Default != "" {
			return declared.Default, nil
		}
	}
	return "", fmt.Errorf("its host would ask for ${input:%s}; put the answer in the variable %s", id, variable)
}

func (x *expansion) secret(variable string) (string, bool) {
	value, set := os.LookupEnv(variable)
	x.secrets = append(x.secrets, value, strings.TrimSpace(value))
	return value, set
}
