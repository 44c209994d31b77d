package hostconfig

import (
	"path/filepath"
	"regexp"
	"slices"
)

// host is whose rules an entry is read by.
type host int

const (
	// unknown has "mcpServers", and nothing that tells which of the hosts with that key it is for.
	unknown host = iota
	// common is Claude Desktop, Cursor or Windsurf. Their keys and variables do not clash.
	common
	claudeCode
	geminiCLI
	vsCode
	zed
	codex
)

// settingsDirs hold a host's file within a workspace.
var settingsDirs = []string{".vscode", ".cursor", ".gemini", ".zed", ".codex"}

// clue is what points to one host: keys at the top of the file, keys of a server, or the path's last two elements.
type clue struct {
	host        host
	top, server []string
	path        *regexp.Regexp
}

// clues start with the surest. A file may have been copied to another's place, and an entry pasted from another's file.
var clues = []clue{
	{host: claudeCode, top: []string{"projects", "numStartups"}},
	{host: geminiCLI, top: []string{"mcp", "general", "ui", "security", "selectedAuthType"}, server: []string{"httpUrl"}},
	{host: geminiCLI, path: regexp.MustCompile(`^\.gemini/`)},
	{host: claudeCode, path: regexp.MustCompile(`^\.claude/|/\.(claude|mcp)\.json$`)},
	{host: common, top: []string{"globalShortcut", "preferences"}, path: regexp.MustCompile(`^\.cursor/|/(claude_desktop|mcp)_config\.json$`)},
	{host: geminiCLI, top: []string{"context", "tools"}, server: []string{"trust", "includeTools", "excludeTools", "authProviderType"}},
	{host: common, server: []string{"serverUrl", "envFile"}, path: regexp.MustCompile(`(?i)/.*(claude|cursor|windsurf)|/mcp\.json$`)},
	{host: geminiCLI, path: regexp.MustCompile(`(?i)/.*gemini|/settings\.json$`)},
}

// hostOf tells whose "mcpServers" a file has.
func hostOf(root node, path string) host {
	absolute, _ := filepath.Abs(path) // Read has done the same, and met any error
	end := filepath.Base(filepath.Dir(absolute)) + "/" + filepath.Base(path)
	servers := root.get("mcpServers").members()
	for _, c := range clues {
		inServer := func(server node) bool { return server.hasAny(c.server) }
		if root.hasAny(c.top) || slices.ContainsFunc(servers, inServer) || c.path != nil && c.path.MatchString(end) {
			return c.host
		}
	}
	return unknown
}
