package features

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// applyTags reads the feature's tags and then the scenario's, so that the scenario's win.
func (r *Rule) applyTags(tags []string) (err error) {
	for _, tag := range tags {
		switch name, value, _ := strings.Cut(tag[1:], ":"); name {
		case "rule":
			r.ID = value
		case string(Must), string(Should), string(Advice):
			r.Level = Level(name)
		case "extension":
			r.Extension = value
		case "once":
			r.Once = true
		case "driven":
			r.Driven = true
		case "passive":
			r.Passive = true
		case "spec":
			from, location, _ := strings.Cut(value, "/")
			if !protocol.Revision(from).Known() {
				from, location = "", value
			}
			r.specs = append(r.specs, specTag{from: protocol.Revision(from), location: location})
		}
	}
	r.Scope, err = scopeOf(tags)
	return err
}

// scopeOf narrows the revisions by every @since and @until. Without a transport tag, all apply.
func scopeOf(tags []string) (Scope, error) {
	scope := Scope{Revisions: protocol.Revisions()}
	for _, tag := range tags {
		name, value, _ := strings.Cut(tag[1:], ":")
		if name != "since" && name != "until" {
			continue
		}
		bound := protocol.Revision(value)
		if !bound.Known() {
			return scope, fmt.Errorf("%s names no revision; the revisions are %v", tag, protocol.Revisions())
		}
		scope.Revisions = slices.DeleteFunc(scope.Revisions, func(r protocol.Revision) bool {
			return name == "since" && r < bound || name == "until" && r > bound
		})
	}
	all := []Transport{HTTP, SSE, Stdio}
	for _, transport := range all {
		if slices.Contains(tags, "@"+string(transport)) {
			scope.Transports = append(scope.Transports, transport)
		}
	}
	if scope.Transports == nil {
		scope.Transports = all
	}
	return scope, nil
}
