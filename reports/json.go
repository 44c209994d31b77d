package reports

import "github.com/mcpconform/mcp-conform/internal/jsonfile"

// renderJSON relies on the encoder to write a nil slice as [].
func renderJSON(report *Report, _ Options) ([]byte, error) {
	versioned := *report
	versioned.FormatVersion = FormatVersion
	return jsonfile.Encode(versioned)
}
