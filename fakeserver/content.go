package fakeserver

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// content is what a server offers. A change makes a new one.
type content struct {
	tools     []tool
	resources []Resource
	templates []template
	prompts   []Prompt
}

// keyed is an entry of a list, in which its key is unique.
type keyed interface{ key() string }

func (t tool) key() string     { return t.Name }
func (r Resource) key() string { return r.URI }
func (t template) key() string { return t.URITemplate }
func (p Prompt) key() string   { return p.Name }

func find[Entry keyed](list []Entry, key string) (entry Entry, found bool) {
	at := slices.IndexFunc(list, func(e Entry) bool { return e.key() == key })
	if at < 0 {
		return entry, false
	}
	return list[at], true
}

// merge gives list a new array, so that earlier copies of it stay as they are.
func merge[Entry keyed](list *[]Entry, added []Entry, removed []string) (changed bool) {
	merged := slices.DeleteFunc(slices.Clone(*list), func(e Entry) bool { return slices.Contains(removed, e.key()) })
	changed = len(merged) < len(*list) || len(added) > 0
	for _, entry := range added {
		if at := slices.IndexFunc(merged, func(e Entry) bool { return e.key() == entry.key() }); at >= 0 {
			merged[at] = entry
		} else {
			merged = append(merged, entry)
		}
	}
	*list = merged
	return changed
}

// edit may call change more than once.
func (s *Server) edit(change func(*content)) {
	for {
		old := s.content.Load()
		edited := *old
		change(&edited)
		if s.content.CompareAndSwap(old, &edited) {
			return
		}
	}
}

func (s *Server) change(change *Change) {
	added := s.changes[change]
	var tools, resources, templates, prompts bool
	s.edit(func(c *content) {
		tools = merge(&c.tools, added.tools, change.Remove)
		resources = merge(&c.resources, added.resources, change.Remove)
		templates = merge(&c.templates, added.templates, change.Remove)
		prompts = merge(&c.prompts, added.prompts, change.Remove)
	})
	if tools {
		s.announce(protocol.NotifyToolsChanged, "")
	}
	if resources || templates {
		s.announce(protocol.NotifyResourcesChanged, "")
	}
	if prompts {
		s.announce(protocol.NotifyPromptsChanged, "")
	}
}

func (s *Server) update(uri, text string) {
	s.edit(func(c *content) {
		if r, listed := find(c.resources, uri); listed {
			r.Text, r.Blob = text, nil
			merge(&c.resources, []Resource{r}, nil)
		}
	})
	s.announce(protocol.NotifyResourceUpdated, uri)
}

// impliedCapabilities covers what the script declares, may add, or reacts to.
func (s *Server) impliedCapabilities() protocol.ServerCapabilities {
	has := protocol.ServerCapabilities{Logging: &protocol.Capability{}}
	reactsTo := func(prefix string) bool {
		return slices.ContainsFunc(s.script.Reactions, func(r Reaction) bool { return strings.HasPrefix(r.When.Method, prefix) })
	}
	all := []*content{s.content.Load()}
	for _, added := range s.changes {
		all = append(all, added)
	}
	for _, c := range all {
		if len(c.tools) > 0 || reactsTo("tools/") {
			has.Tools = &protocol.ListCapability{ListChanged: true}
		}
		if slices.ContainsFunc(c.tools, tool.supportsTasks) {
			has.Tasks = s.taskCapability()
		}
		if len(c.resources)+len(c.templates) > 0 || reactsTo("resources/") {
			has.Resources = &protocol.ResourcesCapability{ListChanged: true, Subscribe: true}
		}
		if len(c.prompts) > 0 || reactsTo("prompts/") {
			has.Prompts = &protocol.ListCapability{ListChanged: true}
		}
	}
	if len(s.script.Completions) > 0 || reactsTo("completion/") {
		has.Completions = &protocol.Capability{}
	}
	return has
}
