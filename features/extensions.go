package features

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Extension is an extension of the protocol that has rules. They are in a folder of their
// own under server/extensions, with this as extension.json and its map as statements.txt.
type Extension struct {
	// ID is its key in the extensions of a capability, and what follows "@extension:".
	ID   string `json:"id"`
	Name string `json:"name"`
	// Settings are those that a run declares it with.
	Settings map[string]any `json:"settings"`
	// Methods are those that it adds to what a server may send.
	Methods []string `json:"methods"`
	// Pages are the addresses of its texts, by the names that @spec and its map use.
	Pages map[string]string `json:"pages"`

	dir string
}

// Extensions returns those that the catalogue has rules for.
func Extensions() []Extension { return slices.Clone(extensions()) }

var extensions = sync.OnceValue(func() (all []Extension) {
	names, _ := fs.Glob(files, "server/extensions/*/extension.json") // the pattern is valid
	for _, name := range names {
		extension := Extension{dir: path.Dir(name)}
		text, err := files.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(text, &extension, json.RejectUnknownMembers(true))
		}
		if err != nil {
			panic(err) // the files are compiled in, and every test reads them
		}
		all = append(all, extension)
	}
	return all
})

// pageOf returns the address of a page of an extension, or "".
func pageOf(id, page string) string {
	for _, extension := range extensions() {
		if extension.ID == id {
			return extension.Pages[page]
		}
	}
	return ""
}

// sectionURL returns the address of a page and its anchor, in an extension or else in the specification.
func sectionURL(extension string, revision protocol.Revision, location string) string {
	page, anchor, _ := strings.Cut(location, "#")
	if address := pageOf(extension, page); address != "" {
		return strings.TrimSuffix(address+"#"+anchor, "#")
	}
	return "https://modelcontextprotocol.io/specification/" + string(revision) + "/" + location
}
