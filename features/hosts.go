package features

import "slices"

// Host is a product in which people use MCP servers.
type Host string

// The hosts.
const (
	Claude     Host = "claude" // claude.ai, Claude Desktop and the API's connector
	ClaudeCode Host = "claude-code"
	OpenAI     Host = "openai" // ChatGPT, the API and the Agents SDK
	Codex      Host = "codex"
	Cursor     Host = "cursor"
	VSCode     Host = "vscode" // with the other clients of GitHub Copilot
	Gemini     Host = "gemini" // Gemini CLI and the API
)

// Hosts returns the hosts, in the order in which reports name them.
func Hosts() []Host { return []Host{Claude, ClaudeCode, OpenAI, Codex, Cursor, VSCode, Gemini} }

// Breakage is the public record that a host has failed on a server which breaks a rule.
type Breakage struct {
	Host Host
	// Source is a URL, and Date that of the source, as YYYY-MM-DD.
	Source, Date string
}

// Hosts returns those that the rule's findings are known to break.
func (r Rule) Hosts() (hosts []Host) {
	for _, b := range r.Breaks {
		if !slices.Contains(hosts, b.Host) {
			hosts = append(hosts, b.Host)
		}
	}
	return hosts
}
