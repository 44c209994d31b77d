// Package faultyclient is a small MCP client that shares no code with mcpclient. It is correct until it is
// given a fault, and the tests hold each rule that judges the wire to one.
package faultyclient

import (
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Fault is one mistake, the rule that it breaks, and a place where it does.
type Fault struct {
	Name, Rule string
	Revision   protocol.Revision
	Transport  features.Transport
}

// Faults returns all of them.
func Faults() []Fault {
	const (
		legacy, modern = protocol.LatestLegacy, protocol.LatestModern
		http, stdio    = features.HTTP, features.Stdio
	)
	return []Fault{
		{"calls-first-tool-only", "client-routine", legacy, http},
		{"crashes-at-end", "client-routine", modern, stdio},
		{"initialized-with-id", "client-message-valid", legacy, stdio},
		{"null-params", "client-message-valid", legacy, http},
		{"batches-a-ping", "client-no-batch", legacy, http},
		{"always-id-1", "client-id-unique", legacy, http},
		{"calls-at-once-with-id-1", "client-id-unique", modern, stdio},
		{"null-arguments", "client-params-shape", legacy, http},
		{"pings-in-any-revision", "client-method-of-revision", modern, stdio},
		{"answers-twice", "client-response-matches", legacy, stdio},
		{"responds-unasked", "client-sends-no-response", modern, http},
		{"ignores-input", "client-input-answered", legacy, http},
		{"retries-without-input", "client-input-answered", modern, http},
		{"root-is-a-path", "client-answer-shape", legacy, stdio},
		{"root-is-a-path", "client-answer-shape", modern, http},
		{"takes-first-message", "client-notification-first", legacy, http},
		{"short-buffer", "client-long-message", legacy, stdio},
		{"takes-request-for-response", "client-request-with-same-id", legacy, stdio},
		{"reads-no-batch", "client-batch-received", protocol.Rev20250326, http},
		{"takes-any-result-type", "client-unknown-result-type", modern, stdio},
		{"no-handshake", "client-handshake", legacy, http},
		{"no-handshake", "client-handshake", legacy, stdio},
		{"no-initialized", "client-initialized-sent", legacy, http},
		{"late-initialized", "client-handshake-order", legacy, stdio},
		{"takes-any-revision", "client-unknown-revision", legacy, http},
		{"goes-on-unconfirmed", "client-unknown-revision", legacy, http},
		{"lists-prompts", "client-capability-negotiated", legacy, stdio},
		{"handshake-first", "client-prefers-modern", modern, http},
		{"needs-a-single-revision", "client-prefers-modern", modern, http},
		{"falls-back-on-one-code", "client-falls-back-on-any-error", modern, stdio},
		{"falls-back-on-modern-error", "client-modern-error-stands", modern, http},
		{"no-capabilities-in-meta", "client-request-meta", modern, stdio},
		{"drops-request-state", "client-request-state-echoed", modern, http},
		{"keeps-request-state", "client-request-state-echoed", modern, stdio},
		{"splits-at-lf-only", "client-sse-line-ends", modern, http},
		{"forgets-cr-between-reads", "client-sse-split-crlf", legacy, http},
		{"keeps-one-data-line", "client-sse-data-lines", modern, http},
		{"refuses-comments", "client-sse-noise", legacy, http},
		{"splits-at-u2028", "client-sse-unicode-separator", modern, http},
		{"no-method-header", "client-standard-headers", modern, http},
		{"raw-name-header", "client-name-header-base64", modern, http},
		{"header-for-absent-argument", "client-param-headers", modern, http},
		{"takes-any-header-mark", "client-invalid-header-mark", modern, http},
		{"drops-list-with-bad-mark", "client-invalid-header-mark", modern, http},
		{"no-session-id", "client-session-id-reused", legacy, http},
		{"quotes-session-id", "client-session-id-reused", legacy, http},
		{"undefined-session-id", "client-session-optional", legacy, http},
		{"needs-session-id", "client-session-optional", legacy, http},
		{"deletes-without-session", "client-session-optional", legacy, http},
		{"no-delete", "client-session-deleted", legacy, http},
		{"fails-on-refused-delete", "client-delete-refused", legacy, http},
		{"no-renewal", "client-session-renewed", legacy, http},
		{"fails-on-stray-line", "client-stdout-junk", modern, stdio},
		{"accepts-anything", "client-accept-header", modern, http},
		{"posts-plain-text", "client-content-type", legacy, http},
		{"token-in-url", "client-token-in-header", modern, http},
		{"deletes-without-token", "client-token-in-header", legacy, http},
		{"reads-body-of-202", "client-notification-202", legacy, http},
		{"compares-whole-content-type", "client-json-reply", modern, http},
		{"reads-only-streams", "client-json-reply", legacy, http},
		{"reads-only-json", "client-sse-reply", legacy, http},
		{"no-version-header", "client-version-header", legacy, http},
		{"own-version-header", "client-version-header-negotiated", legacy, http},
		{"needs-get-stream", "client-get-stream-optional", legacy, http},
		{"never-resumes", "client-stream-polled", legacy, http},
		{"resumes-at-once", "client-stream-resumed", legacy, http},
		{"cancels-id-as-string", "client-cancels-own", legacy, http},
		{"ignores-ping", "client-answers-ping", legacy, stdio},
		{"calls-at-once-with-one-token", "client-progress-token-unique", legacy, stdio},
		{"hides-roots", "client-roots-unsupported", legacy, http},
		{"reads-one-page", "client-every-page", modern, http},
		{"starts-with-empty-cursor", "client-cursor-opaque", legacy, stdio},
		{"stops-at-empty-cursor", "client-empty-cursor", modern, stdio},
		{"no-resource", "client-oauth-login", legacy, http},
		{"redirects-to-plain-http", "client-oauth-login", modern, http},
		{"no-verifier", "client-oauth-login", legacy, http},
		{"no-scope", "client-oauth-scope", legacy, http},
		{"no-application-type", "client-oauth-application-type", modern, http},
		{"knows-no-openid", "client-oauth-discovery", legacy, http},
		{"skips-root-metadata", "client-oauth-well-known", modern, http},
		{"no-step-up", "client-oauth-step-up", legacy, http},
		{"assumes-pkce", "client-oauth-needs-pkce", legacy, http},
		{"assumes-pkce", "client-oauth-needs-s256", modern, http},
		{"ignores-iss", "client-oauth-issuer-checked", modern, http},
		{"ignores-issuer", "client-oauth-issuer-checked", modern, http},
		{"ignores-state", "client-oauth-response-checked", legacy, http},
	}
}
