package traffic

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Content is what tools, resources, prompts and logs say, and what they are told. It may hold
// secrets that no redactor knows of, so a report shows only its outline.

// describing are the methods whose results say what a server is and offers.
var describing = []string{
	protocol.MethodInitialize, protocol.MethodDiscover, protocol.MethodPing, protocol.MethodSetLogLevel,
	protocol.MethodListTools, protocol.MethodListPrompts, protocol.MethodListResources, protocol.MethodListResourceTemplates,
	protocol.MethodSubscribe, protocol.MethodUnsubscribe, protocol.MethodListen,
}

// RunsServerCode reports whether the call is for a tool, a resource, a prompt or a task.
func (c *Call) RunsServerCode() bool {
	return strings.HasPrefix(c.Method, "tasks/") ||
		slices.Contains([]string{protocol.MethodCallTool, protocol.MethodReadResource, protocol.MethodGetPrompt, protocol.MethodComplete}, c.Method)
}

// HoldsContent reports whether the message may say something that only its outline hides.
func (m *Message) HoldsContent() bool {
	switch {
	case !m.IsResponse():
		return m.Body.Get("params") != nil && m.Method != protocol.NotifyAcknowledged
	case m.Answers == nil:
		return !m.ID.IsZero() || m.Body.Get("result") != nil
	case m.Body.Get("result") == nil:
		return m.Answers.RunsServerCode()
	}
	// A server that mixes up its ids answers a ping with a tool's result.
	return !slices.Contains(describing, m.Answers.Method) ||
		slices.ContainsFunc([]string{"content", "structuredContent", "contents", "messages", "completion"}, func(name string) bool { return m.Body.Has("result", name) })
}

// Describe returns a member of the message as JSON for a finding, with only the outline of any content.
func (m *Message) Describe(member string) string {
	value, found := m.Body.Lookup(member)
	if !found || !m.HoldsContent() {
		return m.Body.Describe(member)
	}
	return outline(member, []byte(tree.Show(value)))
}

// Outline returns the message with only the outline of any content.
func (m *Message) Outline() string {
	if !m.HoldsContent() {
		return string(m.Raw)
	}
	return Outline(m.Raw)
}

// JunkExcerpt returns as much of the frame's junk as shows what it is.
func (f *Frame) JunkExcerpt() string { return Excerpt(f.Junk) }

// Excerpt returns as much of text that is no message as shows what it is.
func Excerpt(junk []byte) string {
	const most = 200
	start := bytes.IndexByte(junk, '{')
	if start >= 0 && start < most && (bytes.Contains(junk, []byte(`"jsonrpc"`)) || bytes.Contains(junk, []byte(`"result"`))) {
		return string(junk[:start]) + Outline(junk[start:]) // a message that is broken
	}
	return plaintext.Start(string(junk[:min(len(junk), most+1)]), most) // the rest is not copied
}
