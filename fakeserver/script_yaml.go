package fakeserver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/textfile"
	"github.com/mcpconform/mcp-conform/internal/yamlfile"
)

const (
	scriptFormatVersion = "1"
	mistakesShown       = 20
)

// ReadScript reads a [Script] from a YAML file. Its keys are the JSON names of the fields, and
// formatVersion: 1. Each line of an error about its content reads FILE:LINE: cause.
// [New] finds no mistake in a script that it returns.
func ReadScript(path string) (Script, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return Script{}, err
	}
	return decodeScript(path, text)
}

// ParseScript is [ReadScript] for the bytes of a file, which errors call name.
func ParseScript(name string, data []byte) (Script, error) {
	text, err := textfile.Read(name, bytes.NewReader(data))
	if err != nil {
		return Script{}, err
	}
	return decodeScript(name, text)
}

func decodeScript(name string, text []byte) (Script, error) {
	file, err := yamlfile.Parse(name, text)
	if err != nil {
		return Script{}, err
	}
	if err := checkFormatVersion(file); err != nil {
		return Script{}, err
	}
	var stored struct {
		FormatVersion int `json:"formatVersion"`
		Script
	}
	if err := file.Decode(&stored); err != nil {
		return Script{}, err
	}
	_, err = compile(stored.Script)
	if found, wrong := errors.AsType[mistakes](err); wrong {
		return Script{}, found.in(file)
	}
	return stored.Script, nil
}

// checkFormatVersion goes first, since a later format may have keys that this one does not.
func checkFormatVersion(file *yamlfile.File) error {
	var top map[string]jsontext.Value
	if err := file.Decode(&top); err != nil {
		return err
	}
	switch version := string(top["formatVersion"]); version {
	case scriptFormatVersion:
		return nil
	case "":
		return file.Errorf("", `a script needs the line "formatVersion: %s"`, scriptFormatVersion)
	default:
		return file.Errorf("formatVersion", "this release reads version %s, and not %s", scriptFormatVersion, plaintext.Clip(version, 20))
	}
}

// in gives each mistake one line of text, in the order of the file.
func (all mistakes) in(file *yamlfile.File) error {
	shown := all[:min(len(all), mistakesShown)]
	lines := map[string]int{}
	for _, m := range shown {
		lines[m.path] = file.Line(m.path)
	}
	slices.SortStableFunc(shown, func(a, b mistake) int { return cmp.Compare(lines[a.path], lines[b.path]) })
	errs := make([]error, len(shown))
	for i, m := range shown {
		cause := m.cause
		if more := len(all) - len(shown); more > 0 && i == len(shown)-1 {
			cause += fmt.Sprintf(" (and %d more mistakes)", more)
		}
		errs[i] = file.Errorf(m.path, "%s", cause)
	}
	return errors.Join(errs...)
}
