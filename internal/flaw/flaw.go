// Package flaw identifies what is wrong with a server by data, so that a baseline outlives any wording.
// Stored baselines hold these codes: docs/ci.md lists them, and none may change.
package flaw

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Key tells one flaw from the others that a rule can find. It is the same on every run, and holds
// nothing that a tool, a resource or a log said.
type Key struct {
	// Subject is what has the flaw, such as `tool "search"`, and empty for the server as a whole.
	Subject string
	// Code is KIND[:DETAIL][@PROBE]…
	Code string
	// Path starts at the entry of a list that is the subject, and otherwise at the message.
	Path string
}

// The kinds that say what came back for a request, where something else was due.
var (
	Accepted    = Key{Code: "accepted"}
	ToolError   = Key{Code: "tool-error"}
	WrongError  = Key{Code: "wrong-error"}
	WrongStatus = Key{Code: "wrong-status"}
	ServerError = Key{Code: "server-error"}
	NoReply     = Key{Code: "no-reply"}
)

// The kinds that say what is wrong with a value or a message.
var (
	Missing     = Key{Code: "missing"}
	Unexpected  = Key{Code: "unexpected"}
	WrongType   = Key{Code: "wrong-type"}
	WrongValue  = Key{Code: "wrong-value"}
	WrongFormat = Key{Code: "wrong-format"}
	Duplicate   = Key{Code: "duplicate"}
	Undeclared  = Key{Code: "undeclared"}
	Misplaced   = Key{Code: "misplaced"}
	Unstable    = Key{Code: "unstable"}
	Unending    = Key{Code: "unending"}
)

// The kinds that say how a server differs from its contract.
var (
	Gone      = Key{Code: "gone"}
	Renamed   = Key{Code: "renamed"}
	Narrower  = Key{Code: "narrower"}
	Wider     = Key{Code: "wider"}
	Changed   = Key{Code: "changed"}
	Undecided = Key{Code: "undecided"}
)

// Failed is the kind for a step that says no more than that.
var Failed = Key{Code: "failed"}

// In returns k with a subject.
func (k Key) In(subject string) Key {
	k.Subject = subject
	return k
}

// Of returns k with a detail that narrows its kind, such as the name of a header. It comes before any probe.
func (k Key) Of(detail string) Key {
	if detail != "" {
		k.Code += ":" + strings.ReplaceAll(detail, "@", "%40")
	}
	return k
}

// On returns k with a probe: the method, the row of the examples or the step that shows the flaw.
func (k Key) On(probe string) Key {
	if probe != "" {
		k.Code += "@" + probe
	}
	return k
}

var nameOrIndex = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\[\d+\]`)

// At returns k with a path. Each index becomes [*], since it shifts when a list is reordered.
func (k Key) At(path string) Key {
	k.Path = nameOrIndex.ReplaceAllStringFunc(path, func(match string) string {
		if match[0] == '[' {
			return "[*]"
		}
		return match
	})
	return k
}

// Place returns where a rule has to look in order to find k.
func (k Key) Place() Place {
	_, probe, _ := strings.Cut(k.Code, "@")
	return Place{k.Subject, probe}
}

// Place is a subject under a probe. A rule that has judged a place has found all its flaws.
type Place struct{ Subject, Probe string }

// On is [Key.On] for a place.
func (p Place) On(probe string) Place {
	p.Probe = strings.Trim(p.Probe+"@"+probe, "@")
	return p
}

// Digest stands in a code for texts that are too long for one, or not fit to show.
func Digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return fmt.Sprintf("%x", sum[:4])
}
