package evidence

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/traffic"
)

// outlineRequest returns false if detail leaves nothing out.
func outlineRequest(e *traffic.Exchange, detail Detail) (string, bool) {
	// What a recorded host has sent is its user's.
	if detail == Verbatim || detail == OfFinding && e.Request.Mark.Call != 0 ||
		!slices.ContainsFunc(e.Calls, func(c *traffic.Call) bool { return c.RunsServerCode() || c.IsResponse() }) {
		return "", false
	}
	return traffic.Outline(e.Request.Data), true
}

// outlineFrame keeps the framing where it can. It returns false if detail leaves nothing out.
func outlineFrame(f *traffic.Frame, detail Detail) (string, bool) {
	other := otherText(f)
	if detail == Verbatim || other == nil && !slices.ContainsFunc(f.Messages, (*traffic.Message).HoldsContent) {
		return "", false
	}
	var pieces []string
	text, framed := f.Raw, true
	replace := func(whole []byte, piece string) {
		pieces, framed = append(pieces, piece), framed && bytes.Contains(text, whole)
		text = bytes.Replace(text, whole, []byte(piece), 1)
	}
	for i, m := range f.Messages[:min(len(f.Messages), maxFrames)] {
		if i == 0 || !f.Batch { // the messages of a batch share their text
			replace(m.Raw, traffic.Outline(m.Raw))
		}
	}
	if other != nil && detail == OfFinding {
		replace(other, traffic.Excerpt(other))
	} else if other != nil {
		replace(other, traffic.Withheld)
	}
	if !framed || len(f.Messages) > maxFrames && !f.Batch {
		return strings.Join(pieces, "\n"), true
	}
	return string(text), true
}

// otherText is what a frame holds beside messages, if that may come from the server's own code.
func otherText(f *traffic.Frame) []byte {
	if e := f.Exchange; e != nil && f.Event == nil && !slices.ContainsFunc(e.Calls, (*traffic.Call).RunsServerCode) {
		return nil // such as a metadata document, or the body of a refusal
	}
	switch event := f.Event; {
	case len(f.Junk) > 0 && (event == nil || event.Ignored == nil):
		return f.Junk
	case event == nil || f.Messages != nil && (f.Misplaced || event.Ignored == nil) || event.Type == "endpoint":
		return nil
	case f.Messages != nil:
		return []byte(strings.Join(event.Ignored, "\n"))
	case len(event.Data) > 0 || event.Ignored != nil:
		return bytes.TrimSpace(f.Raw)
	}
	return nil
}
