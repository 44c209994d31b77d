package hostconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const codexTable = "mcp_servers"

// isTOML goes by the text, since JSON starts with a brace or a comment. The extension only decides which error to give.
func (f *File) isTOML() bool {
	return bytes.IndexAny(bytes.TrimSpace(f.text), "{/") != 0 && (bytes.Contains(f.text, []byte(codexTable)) || filepath.Ext(f.path) == ".toml")
}

func (f *File) readTOML() error {
	var document map[string]any
	if err := toml.Unmarshal(f.text, &document); err != nil {
		place := f.path
		if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := failure.Position()
			place = fmt.Sprintf("%s:%d", f.path, line)
		}
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "toml: "), ": ") // what follows quotes the file
		return fmt.Errorf("%s: this is not valid TOML: %s", place, cause)
	}
	servers, _ := document[codexTable].(map[string]any)
	offsets := serverOffsets(f.text)
	for _, name := range slices.SortedFunc(maps.Keys(servers), func(a, b string) int { return cmp.Compare(offsets[a], offsets[b]) }) {
		text, _ := json.Marshal(servers[name]) // which fails only for inf and nan, and then so does the decoding
		read := func(into any) *typeError { return decode(text, []string{codexTable, name}, into) }
		e := entry{name: name, host: codex, workspace: f.workspace}
		e.decode(read)
		if failure := read(&e.codex); failure != nil {
			e.flaw = errors.New(failure.cause)
		}
		e.Headers, e.offset = e.codex.HTTPHeaders, offsets[name]
		f.entries = append(f.entries, e)
	}
	return nil
}

// serverOffsets returns where each server is first named, which decoding does not keep.
func serverOffsets(text []byte) map[string]int {
	offsets := map[string]int{}
	var visit func(path []string, expression *unstable.Node) []string
	visit = func(path []string, expression *unstable.Node) []string {
		for keys := expression.Key(); keys.Next(); {
			path = append(slices.Clip(path), string(keys.Node().Data))
			if _, seen := offsets[path[len(path)-1]]; !seen && len(path) == 2 && path[0] == codexTable {
				offsets[path[1]] = int(keys.Node().Raw.Offset)
			}
		}
		if len(path) == 1 && expression.Kind == unstable.KeyValue && expression.Value().Kind == unstable.InlineTable {
			for members := expression.Value().Children(); members.Next(); {
				visit(path, members.Node())
			}
		}
		return path
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			visit(table, expression)
		} else {
			table = visit(nil, expression)
		}
	}
	return offsets
}
