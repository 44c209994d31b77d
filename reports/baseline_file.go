package reports

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/atomicfile"
	"github.com/mcpconform/mcp-conform/internal/jsonfile"
	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/protocol"
)

// baselineVersion is the one that is written. Version 1 differs only in that no entry has a code or a path.
const baselineVersion = 2

type baselineFile[Entry any] struct {
	Version int     `json:"baselineVersion"`
	Entries []Entry `json:"entries"`
}

// placedEntry is an entry that knows where in the file it starts.
type placedEntry struct {
	entry  BaselineEntry
	offset int64
}

func (p *placedEntry) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	decoder.PeekKind() // reads up to the value
	unread := decoder.UnreadBuffer()
	p.offset = decoder.InputOffset() + int64(len(unread)-len(bytes.TrimLeft(unread, ", \t\r\n")))
	return json.UnmarshalDecode(decoder, &p.entry)
}

// ReadBaseline reads the baseline file at path. The error for a broken one has its line,
// and that for a missing one is an fs.ErrNotExist.
func ReadBaseline(path string) (*Baseline, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source := jsonfile.File{Path: path, Text: text}
	var file baselineFile[placedEntry]
	version, err := source.Decode("baseline", baselineVersion, &file)
	if err != nil {
		return nil, err
	}
	baseline, seen := &Baseline{FromVersion1: version == 1}, map[BaselineEntry]bool{}
	for _, placed := range file.Entries {
		entry := placed.entry
		entry.Reason = ""
		switch {
		case entry.Rule == "":
			return nil, source.Errorf(placed.offset, `the entry has no "rule"`)
		case !slices.Contains(protocol.Revisions(), entry.Revision):
			return nil, source.Errorf(placed.offset, "the entry has the revision %q: choose from %s", entry.Revision, join(protocol.Revisions()))
		case entry.Path != "" && entry.Code == "":
			return nil, source.Errorf(placed.offset, `the entry has a "path" and no "code"`)
		case seen[entry]:
			return nil, source.Errorf(placed.offset, "the entry repeats an earlier one")
		}
		seen[entry] = true
		baseline.Entries = append(baseline.Entries, placed.entry)
	}
	return baseline, nil
}

// WriteFile writes b to path, sorted. A reader sees the old file or the new one, never a part.
func (b *Baseline) WriteFile(path string) error {
	data, err := jsonfile.Encode(baselineFile[BaselineEntry]{baselineVersion, slices.SortedFunc(slices.Values(b.Entries), compareEntries)})
	if err != nil {
		return err
	}
	if len(data) > textfile.MaxBytes {
		return fmt.Errorf("%s: the baseline would be larger than %d MiB", path, textfile.MaxBytes>>20)
	}
	return atomicfile.Write(path, data)
}
