// Package hostconfig reads the servers that a host, such as Claude Code or VS Code, is set up to use.
package hostconfig

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
)

// File is a host's config.
type File struct {
	path      string
	text      []byte
	workspace string
	// defaults are the answers to VS Code's inputs, by id.
	defaults map[string]string
	entries  []entry
}

// Server is a target, or the report of one that cannot be run.
type Server struct {
	Target suites.Target
	Failed *reports.Target
	// Notes say where the server may not be run as its host would run it.
	Notes []string
}

// Read reads the file at path. Trouble with one server is not an error here.
func Read(path string) (*File, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, text: text}
	if f.workspace, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if slices.Contains(settingsDirs, filepath.Base(f.workspace)) {
		f.workspace = filepath.Dir(f.workspace)
	}
	if err := f.checkText(); err != nil {
		return nil, err
	}
	if f.isTOML() {
		err = f.readTOML()
	} else {
		err = f.readJSON()
	}
	if err != nil {
		return nil, err
	}
	if len(f.entries) == 0 {
		return nil, fmt.Errorf(`%s: there are no servers under "mcpServers", "servers", "mcp", "projects", "context_servers" or "mcp_servers"`, path)
	}
	return f, nil
}

func (f *File) checkText() error {
	if len(bytes.TrimSpace(f.text)) == 0 {
		return fmt.Errorf("%s: the file is empty", f.path)
	}
	offset := 0
	for line := range bytes.Lines(f.text) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("%s: this line is not UTF-8 text; save the file as UTF-8", f.place(offset))
		}
		offset += len(line)
	}
	return nil
}

// add keeps names apart, for --server and baselines: one that is taken gets the entry's scope after it.
func (f *File) add(entries []entry, scope string) {
	taken := map[string]bool{}
	for _, e := range f.entries {
		taken[e.name] = true
	}
	for _, e := range entries {
		if taken[e.name] {
			e.name += " (" + scope + ")"
		}
		f.entries = append(f.entries, e)
	}
}

// place returns FILE:LINE.
func (f *File) place(offset int) string {
	return fmt.Sprintf("%s:%d", f.path, 1+bytes.Count(f.text[:min(offset, len(f.text))], []byte("\n")))
}

// Servers returns the servers with the given names. Without names it returns all that the host would start,
// and the names of the others.
func (f *File) Servers(names []string) (servers []Server, leftOut []string, err error) {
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
		case !picked && e.off:
			leftOut = append(leftOut, e.name)
		case !picked && e.SandboxEnabled:
			servers = append(servers, f.failed(e, "its host runs it in a sandbox, and mcp-conform has none", "To run it without one, name it with --server."))
		default:
			servers = append(servers, f.server(e))
		}
	}
	if len(servers) == 0 {
		return nil, nil, fmt.Errorf("every server in %s is disabled, or for another project; --server NAME judges one of %q all the same", f.path, all)
	}
	return servers, leftOut, nil
}

func (f *File) server(e entry) Server {
	x := expansion{file: f, entry: e, readFile: textfile.ReadFile}
	target := x.target()
	if x.err != nil {
		return f.failed(e, x.err.Error(), "Correct that, or pick the other servers with --server.")
	}
	return Server{Target: target, Notes: x.notes}
}

func (f *File) failed(e entry, cause, try string) Server {
	transport := features.Stdio
	if e.url() != "" {
		transport = features.HTTP
	}
	return Server{Failed: &reports.Target{
		Name: e.name, Transport: transport, Problem: &reports.Problem{Cause: f.place(e.offset) + ": " + cause, Try: try},
	}}
}

// Inputs returns the path of the file, and of each file that any of its servers takes values from. It opens none.
func (f *File) Inputs() []string {
	paths := []string{f.path}
	for _, e := range f.entries {
		x := expansion{file: f, entry: e, readFile: func(path string) ([]byte, error) {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
			return nil, nil
		}}
		x.target()
	}
	return paths
}
