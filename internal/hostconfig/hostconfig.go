// Package hostconfig reads the servers that Claude, Cursor or VS Code is set up to use.
package hostconfig

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/mcpconform/mcp-conform/internal/textfile"
)

// maxBrackets bounds the nesting, which the parser of comments does not.
const maxBrackets = 200_000

// tables are the places where hosts keep their servers.
var tables = []jsontext.Pointer{"/mcpServers", "/servers", "/mcp/servers", "/mcp.servers"}

// document is the part of a host's file that matters here. Hosts add keys of their own.
type document struct {
	MCPServers map[string]entry `json:"mcpServers"`
	Dotted     map[string]entry `json:"mcp.servers"`
	vsCode
	Settings vsCode `json:"mcp"`
}

type vsCode struct {
	Servers map[string]entry `json:"servers"`
	Inputs  []input          `json:"inputs"`
}

// input is a value that VS Code asks its user for.
type input struct {
	ID      string `json:"id"`
	Default string `json:"default"`
}

// File is a host's config.
type File struct {
	path      string
	text      []byte
	workspace string
	inputs    []input
	entries   []entry
}

// Read reads the file at path. Trouble with one server's variables is not an error here.
func Read(path string) (*File, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// The parser needs a last comment's line to end.
	f := &File{path: path, text: append(text, '\n')}
	tree, err := f.parse()
	if err != nil {
		return nil, err
	}
	var d document
	if err := json.Unmarshal(tree.Pack(), &d, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, f.explain(err)
	}
	f.inputs = slices.Concat(d.Inputs, d.Settings.Inputs)
	for i, entries := range []map[string]entry{d.MCPServers, d.Servers, d.Settings.Servers, d.Dotted} {
		if err := f.add(tree.Find(string(tables[i])), entries); err != nil {
			return nil, err
		}
	}
	if len(f.entries) == 0 {
		return nil, fmt.Errorf(`%s: there are no servers under "mcpServers", "servers" or "mcp"`, path)
	}
	if f.workspace, err = filepath.Abs(filepath.Dir(path)); slices.Contains([]string{".vscode", ".cursor"}, filepath.Base(f.workspace)) {
		f.workspace = filepath.Dir(f.workspace)
	}
	return f, err
}

var syntaxError = regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)`)

// parse returns the file as plain JSON, with everything at the offset that it has in the file.
func (f *File) parse() (hujson.Value, error) {
	if len(bytes.TrimSpace(f.text)) == 0 {
		return hujson.Value{}, fmt.Errorf("%s: the file is empty", f.path)
	}
	offset := 0
	for line := range bytes.Lines(f.text) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return hujson.Value{}, fmt.Errorf("%s: this line is not UTF-8 text; save the file as UTF-8", f.place(offset))
		}
		offset += len(line)
	}
	if bytes.Count(f.text, []byte("["))+bytes.Count(f.text, []byte("{")) > maxBrackets {
		return hujson.Value{}, fmt.Errorf("%s: the file has more than %d objects and lists", f.path, maxBrackets)
	}
	tree, err := hujson.Parse(bytes.Clone(f.text))
	if err == nil {
		tree.Standardize()
		return tree, nil
	}
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return tree, fmt.Errorf("%s: %w", f.path, err)
	}
	if strings.HasPrefix(parts[2], "invalid literal") { // which the parser quotes, and may be a secret
		parts[2] = `text needs double quotes around it, and each \ in it doubled`
	}
	return tree, fmt.Errorf("%s:%s: this is not valid JSON: %s", f.path, parts[1], parts[2])
}

func (f *File) explain(err error) error {
	failure, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	found := map[jsontext.Kind]string{'"': "text", '0': "a number", '[': "a list", '{': "an object", 't': "true", 'f': "false"}[failure.JSONKind]
	key := "the file"
	if failure.JSONPointer != "" {
		key = fmt.Sprintf("%q", strings.Join(slices.Collect(failure.JSONPointer.Tokens()), "."))
	}
	return fmt.Errorf("%s: %s cannot be %s", f.place(int(failure.ByteOffset)), key, found)
}

// add takes the entries of one table in the file's order.
func (f *File) add(table *hujson.Value, entries map[string]entry) error {
	if table == nil || len(entries) == 0 {
		return nil
	}
	object, ok := table.Value.(*hujson.Object)
	if !ok {
		return fmt.Errorf("%s: this key is given twice", f.place(table.StartOffset))
	}
	seen := map[string]bool{}
	for _, e := range f.entries {
		seen[e.name] = true
	}
	for _, member := range object.Members {
		name := member.Name.Value.(hujson.Literal).String()
		if seen[name] {
			return fmt.Errorf("%s: there is already a server named %q", f.place(member.Name.StartOffset), name)
		}
		e := entries[name]
		e.name, e.offset, seen[name] = name, member.Name.StartOffset, true
		f.entries = append(f.entries, e)
	}
	if len(object.Members) != len(entries) {
		return fmt.Errorf("%s: this key is given twice", f.place(table.StartOffset))
	}
	return nil
}

// place returns FILE:LINE.
func (f *File) place(offset int) string {
	return fmt.Sprintf("%s:%d", f.path, 1+bytes.Count(f.text[:min(offset, len(f.text))], []byte("\n")))
}
