package hostconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (f *File) addGemini(root node) error {
	settings := root.get("mcp")
	allowed, err := f.names(settings.get("allowed"))
	if err != nil {
		return err
	}
	excluded, err := f.names(settings.get("excluded"))
	entries := f.table(root.get("mcpServers"), geminiCLI)
	if line := settings.get("serverCommand"); line.value != nil {
		entries = append(entries, entry{
			name: "mcp.serverCommand", offset: line.offset, flaw: errors.New(`a command line is not read; give the server under "mcpServers"`),
		})
	}
	for i, e := range entries {
		entries[i].off = e.off || slices.Contains(excluded, e.name) || len(allowed) > 0 && !slices.Contains(allowed, e.name)
	}
	f.add(entries, "mcpServers")
	return err
}

// bare expands $NAME, which only Gemini CLI does.
func (x *expansion) bare(match string, isValue, inWord bool) string {
	backslash, name, _ := strings.Cut(match, "$")
	if x.entry.host != geminiCLI && x.entry.host != unknown {
		return match
	}
	value, set := x.variable(name)
	if x.entry.host == unknown {
		if inWord || backslash != "" || !set && !usualName.MatchString(name) {
			return match
		}
		x.note("only Gemini CLI expands $NAME, and nothing shows whose file this is. It is expanded in env and headers, if the variable is set. " +
			"To settle it, name the file settings.json (Gemini CLI) or mcp.json (the others).")
		if !isValue || !set {
			return match
		}
	}
	switch {
	case set:
		return backslash + x.keep(value)
	case !isValue: // it stays, perhaps for a shell
		return match
	case backslash != "":
		return "$" + name
	case inWord || !usualName.MatchString(name):
		x.fail(errors.New("a value has a $ that Gemini CLI takes for a variable, which is not set"))
	default:
		x.fail(fmt.Errorf("the variable %s is not set", name))
	}
	return ""
}

// geminiDotEnv looks in the one file that Gemini CLI adds to its environment: the nearest from the workspace up, or the user's.
func (x *expansion) geminiDotEnv(name string) (value string, set bool) {
	dirs := ancestors(x.entry.workspace)
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, home)
	}
	for _, dir := range dirs {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			if info, err := os.Stat(path); err != nil || info.IsDir() {
				continue
			}
			for _, v := range x.envFile(path, path) {
				if v.name == name {
					x.fail(v.flaw)
					value, set = v.value, true
				}
			}
			return value, set
		}
	}
	return "", false
}

// ancestors returns dir and each directory above it.
func ancestors(dir string) []string {
	dirs := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}
