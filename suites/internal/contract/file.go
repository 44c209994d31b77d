package contract

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/atomicfile"
	"github.com/mcpconform/mcp-conform/internal/jsonfile"
	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	version  = 1
	maxBytes = 128 << 20
)

// document is the file's format.
type document struct {
	Version   int                 `json:"contractVersion"`
	Revisions []protocol.Revision `json:"revisions"`
	Offer     `json:",embed"`
	// Modern is what differs in that era, for a server of both. A null entry is one that it lacks there.
	Modern *Offer `json:"modern,omitzero"`
}

// ReadFile returns an error with the line for a broken file, and an fs.ErrNotExist for a missing one.
func ReadFile(path string) (*Contract, error) {
	text, err := textfile.ReadLargeFile(path, maxBytes)
	if err != nil {
		return nil, err
	}
	file := jsonfile.File{Path: path, Text: text}
	var d document
	if _, err := file.Decode("contract", version, &d); err != nil {
		return nil, err
	}
	if err := d.check(file); err != nil {
		return nil, err
	}
	c := &Contract{Revisions: slices.Compact(slices.Sorted(slices.Values(d.Revisions)))}
	if !c.Revisions[0].Modern() {
		c.Legacy = &d.Offer
	}
	if slices.ContainsFunc(c.Revisions, protocol.Revision.Modern) {
		c.Modern = d.patched(d.Modern)
	}
	return c, nil
}

func (d *document) check(file jsonfile.File) error {
	if len(d.Revisions) == 0 {
		return file.Errorf(file.Find("revisions"), `the contract has no "revisions"`)
	}
	for _, revision := range d.Revisions {
		if !revision.Known() {
			return file.Errorf(file.Find(string(revision)), "this mcp-conform does not know the revision %q", revision)
		}
	}
	for _, offer := range []*Offer{&d.Offer, d.Modern} {
		for _, l := range lists {
			if offer == nil {
				continue
			}
			for id, entry := range *l.of(offer) {
				if entry == nil && offer != d.Modern {
					return file.Errorf(file.Find(id), "the %s %q is null", l.noun(), id)
				}
				if entry != nil && (!compact(&entry.Input) || !compact(&entry.Output)) {
					return file.Errorf(file.Find(id), "a schema of the %s %q is no object", l.noun(), id)
				}
			}
		}
	}
	return nil
}

// compact lets equal schemas be told by their bytes. It reports whether there is an object, or nothing.
func compact(schema *jsontext.Value) bool {
	return *schema == nil || schema.Kind() == '{' && schema.Compact() == nil
}

// patched returns the offer with the differences of the other era.
func (o *Offer) patched(differences *Offer) *Offer {
	result := *o
	if differences == nil {
		return &result
	}
	if differences.Capabilities != nil {
		result.Capabilities = differences.Capabilities
	}
	if differences.Instructions != nil {
		result.Instructions = differences.Instructions
	}
	for _, l := range lists {
		if changed := *l.of(differences); changed != nil {
			entries := Entries{}
			maps.Copy(entries, *l.of(o))
			maps.Copy(entries, changed)
			maps.DeleteFunc(entries, func(_ string, e *Entry) bool { return e == nil })
			*l.of(&result) = entries
		}
	}
	return &result
}

// differences is the reverse of patched. It is nil if there are none.
func (o *Offer) differences(other *Offer) *Offer {
	var d Offer
	if !slices.Equal(o.Capabilities, other.Capabilities) {
		d.Capabilities = append([]string{}, other.Capabilities...)
	}
	if o.instructions() != other.instructions() {
		d.Instructions = new(Text(other.instructions()))
	}
	for _, l := range lists {
		own, others, changed := *l.of(o), *l.of(other), Entries{}
		for _, entries := range []Entries{own, others} {
			for id := range entries {
				if !reflect.DeepEqual(own[id], others[id]) {
					changed[id] = others[id]
				}
			}
		}
		if len(changed) > 0 {
			*l.of(&d) = changed
		}
	}
	if reflect.ValueOf(d).IsZero() {
		return nil
	}
	return &d
}

// WriteFile replaces the file at once, so that a reader never sees a part.
func (c *Contract) WriteFile(path string) error {
	d := document{Version: version, Revisions: c.Revisions, Offer: *c.main()}
	if c.Legacy != nil && c.Modern != nil {
		d.Modern = c.Legacy.differences(c.Modern)
	}
	data, err := jsonfile.Encode(d)
	if err != nil {
		return err
	}
	if len(data) > maxBytes {
		return fmt.Errorf("%s: the contract would be larger than %d MiB", path, maxBytes>>20)
	}
	return atomicfile.Write(path, data)
}
