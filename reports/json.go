package reports

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// renderJSON relies on the encoder to write a nil slice as [].
func renderJSON(report *Report, _ Options) ([]byte, error) {
	versioned := *report
	versioned.FormatVersion = FormatVersion
	return inertJSON(versioned)
}

func inertJSON(value any) ([]byte, error) {
	// Evidence may not be UTF-8: that is one of the things a server is judged on.
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	// JSON lands in terminals and CI logs too. The escapes of inert are JSON's own.
	out := make([]byte, 0, len(data)+1)
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		out = append(append(out, inert(string(line))...), '\n')
	}
	return out, nil
}
