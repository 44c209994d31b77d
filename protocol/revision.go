// Package protocol holds the vocabulary of the Model Context Protocol: its
// revisions, the JSON-RPC envelope, the message types and the errors. It does no I/O.
package protocol

import "slices"

// Revision names a version of the specification. Revisions are dates, so < and > order them.
type Revision string

// The published revisions.
const (
	Rev20241105 Revision = "2024-11-05"
	Rev20250326 Revision = "2025-03-26"
	Rev20250618 Revision = "2025-06-18"
	Rev20251125 Revision = "2025-11-25"
	Rev20260728 Revision = "2026-07-28"
)

// The newest revision of each era.
const (
	LatestLegacy = Rev20251125
	LatestModern = Rev20260728
)

// Revisions returns every published revision, oldest first.
func Revisions() []Revision {
	return []Revision{Rev20241105, Rev20250326, Rev20250618, Rev20251125, Rev20260728}
}

// Known reports whether r is a published revision.
func (r Revision) Known() bool { return slices.Contains(Revisions(), r) }

// Modern reports whether r belongs to the era that has no handshake and no sessions.
func (r Revision) Modern() bool { return r >= Rev20260728 }
