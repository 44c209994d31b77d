package server

import (
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Content is what a server offers. A change makes a new one.
type Content struct {
	Tools       []Tool
	Resources   []Resource
	Templates   []Template
	Prompts     []Prompt
	Completions []Completion
}

// keyed is an entry of a list, in which its key is unique.
type keyed interface{ key() string }

func (t Tool) key() string     { return t.Name }
func (r Resource) key() string { return r.URI }
func (t Template) key() string { return t.URITemplate }
func (p Prompt) key() string   { return p.Name }

// Find returns the entry with a name, URI, URI template or id.
func Find[Entry keyed](list []Entry, key string) (entry Entry, found bool) {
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
	positions := map[string]int{}
	for at, entry := range merged {
		positions[entry.key()] = at
	}
	for _, entry := range added { // whose keys are unique
		if at, listed := positions[entry.key()]; listed {
			merged[at] = entry
		} else {
			merged = append(merged, entry)
		}
	}
	*list = merged
	return changed
}

// edit may call change more than once.
func (s *Server) edit(change func(*Content)) {
	for {
		old := s.Content.Load()
		edited := *old
		change(&edited)
		if s.Content.CompareAndSwap(old, &edited) {
			return
		}
	}
}

// Offer adds to what a new server lists, and declares the capabilities for it.
func (s *Server) Offer(added *Content) {
	s.Change(added, nil) // there is nobody to tell yet
	s.edit(func(c *Content) { c.Completions = slices.Concat(c.Completions, added.Completions) })
	s.Declare(added)
}

// Change adds entries to the lists, removes those with the given keys, and tells the clients that listen.
func (s *Server) Change(added *Content, removed []string) {
	var tools, resources, templates, prompts bool
	s.edit(func(c *Content) {
		tools = merge(&c.Tools, added.Tools, removed)
		resources = merge(&c.Resources, added.Resources, removed)
		templates = merge(&c.Templates, added.Templates, removed)
		prompts = merge(&c.Prompts, added.Prompts, removed)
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

// Update gives a listed resource new text, and tells the subscribers to uri.
func (s *Server) Update(uri, text string) {
	s.edit(func(c *Content) {
		if r, listed := Find(c.Resources, uri); listed {
			r.Text, r.Blob = text, nil
			merge(&c.Resources, []Resource{r}, nil)
		}
	})
	s.announce(protocol.NotifyResourceUpdated, uri)
}
