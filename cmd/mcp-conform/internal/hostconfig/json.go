package hostconfig

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// maxBrackets bounds the nesting, which the parser of comments does not.
const maxBrackets = 200_000

func (f *File) readJSON() error {
	root, err := f.parseJSON()
	if err != nil {
		return err
	}
	switch host := hostOf(root, f.path); host {
	case claudeCode:
		f.addClaudeCode(root)
	case geminiCLI:
		err = f.addGemini(root)
	default:
		f.add(f.table(root.get("mcpServers"), host), "mcpServers")
	}
	settings := root.get("mcp")
	f.add(f.table(root.get("servers"), vsCode), "servers")
	f.add(f.table(settings.get("servers"), vsCode), "mcp")
	f.add(f.table(root.get("mcp.servers"), vsCode), "mcp.servers")
	f.add(f.table(root.get("context_servers"), zed), "context_servers")
	f.readInputs(root.get("inputs"), settings.get("inputs"))
	return err
}

var syntaxError = regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)`)

// parseJSON returns the file without its comments, with everything at the offset that it has in the file.
func (f *File) parseJSON() (node, error) {
	if bytes.Count(f.text, []byte("["))+bytes.Count(f.text, []byte("{")) > maxBrackets {
		return node{}, fmt.Errorf("%s: the file has more than %d objects and lists", f.path, maxBrackets)
	}
	tree, err := hujson.Parse(slices.Concat(f.text, []byte("\n"))) // a last comment's line has to end
	if err == nil {
		tree.Standardize()
		return node{value: &tree}, nil
	}
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return node{}, fmt.Errorf("%s: %w", f.path, err)
	}
	if strings.HasPrefix(parts[2], "invalid literal") { // which the parser quotes, and may be a secret
		parts[2] = `text needs double quotes around it, and each \ in it doubled`
	}
	return node{}, fmt.Errorf("%s:%s: this is not valid JSON: %s", f.path, parts[1], parts[2])
}

// table returns the entries of an object in the file's order. A list in its place is one odd entry.
func (f *File) table(table node, host host) (entries []entry) {
	servers := table.members()
	if list := []any(nil); servers == nil && table.decode(&list) == nil && len(list) > 0 {
		servers = []node{table}
	}
	for _, server := range servers {
		e := entry{name: server.name(), offset: server.offset, host: host, workspace: f.workspace}
		e.decode(server.decode)
		entries = append(entries, e)
	}
	return entries
}

// names decodes a list of servers to leave out or in. If it is odd the file is refused, or one might run that should not.
func (f *File) names(list node) (names []string, _ error) {
	if failure := list.decode(&names); failure != nil {
		return nil, fmt.Errorf("%s: %s", f.place(failure.offset), failure.cause)
	}
	return names, nil
}

// readInputs passes over an odd input, which then has no default.
func (f *File) readInputs(lists ...node) {
	f.defaults = map[string]string{}
	for _, list := range lists {
		var inputs []jsontext.Value
		list.decode(&inputs)
		for _, text := range inputs {
			var input struct {
				ID      string `json:"id"`
				Default scalar `json:"default"`
			}
			if decode(text, nil, &input) == nil {
				f.defaults[input.ID] = string(input.Default)
			}
		}
	}
}
