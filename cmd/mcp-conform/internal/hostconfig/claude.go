package hostconfig

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// addClaudeCode adds the user's servers and each project's. Within one of the projects, those that are on
// are the ones that Claude Code starts there. Anywhere else there is no project to prefer, so all are.
func (f *File) addClaudeCode(root node) {
	projects, user := root.get("projects").members(), f.table(root.get("mcpServers"), claudeCode)
	current := currentProject(projects)
	if current >= 0 {
		user = f.inProject(projects[current], user)
	}
	f.add(user, "mcpServers")
	for i, project := range projects {
		if i == current {
			continue
		}
		entries := f.inProject(project, nil)
		for i := range entries {
			entries[i].off = entries[i].off || current >= 0
		}
		f.add(entries, project.name())
	}
}

// inProject returns a project's servers, and those of user that it does not replace, as they run there.
func (f *File) inProject(project node, user []entry) []entry {
	entries := f.table(project.get("mcpServers"), claudeCode)
	for _, e := range user {
		if !slices.ContainsFunc(entries, func(own entry) bool { return own.name == e.name }) {
			entries = append(entries, e)
		}
	}
	var disabled []string
	failure := project.get("disabledMcpServers").decode(&disabled)
	for i := range entries {
		e := &entries[i]
		if failure != nil { // any of them may be meant to stay off
			e.flaw, e.offset = errors.New(failure.cause), failure.offset
		}
		e.off = e.off || slices.Contains(disabled, e.name)
		if dir := filepath.FromSlash(project.name()); filepath.IsAbs(dir) && isDir(dir) {
			e.workspace = dir
		} else {
			e.missing = project.name()
		}
	}
	return entries
}

// currentProject returns the index of the working directory, or else of its repository's root, or -1.
func currentProject(projects []node) int {
	here, _ := os.Getwd() // without one, no project is current
	dirs := []string{here}
	for _, dir := range ancestors(here) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			dirs = append(dirs, dir)
			break
		}
	}
	for _, dir := range dirs {
		if i := slices.IndexFunc(projects, func(project node) bool { return sameFile(project.name(), dir) }); i >= 0 {
			return i
		}
	}
	return -1
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
