package faults

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

func statelessFaults() []Fault {
	request := func(when callFilter) callFilter {
		return func(c server.Call) bool {
			return c.Revision.Modern() && c.IsRequest() && c.Method != protocol.MethodInitialize && when(c)
		}
	}
	assumeVersion := func(c *server.Call) {
		c.Meta.Version = wire.Encode(protocol.LatestModern)
		if c.Header != nil {
			c.Header.Set(protocol.HeaderProtocolVersion, string(protocol.LatestModern))
		}
	}
	listsTools := request(calls(protocol.MethodListTools))
	return []Fault{
		{"meta-capabilities-assumed", "meta-capabilities-required", inModern,
			"Serves a request without client capabilities.",
			misreading(request(func(c server.Call) bool { return c.Meta.Capabilities == nil }), func(c *server.Call) { c.Meta.Capabilities = wire.Encode(object{}) })},
		{"meta-capabilities-refused-200", "meta-capabilities-required", onModernHTTP,
			"Refuses a request without client capabilities, with the status 200.",
			refusingWithOK(func(r *http.Request) bool { return modernHeader(r) && peekMeta(r).Capabilities == nil })},
		{"meta-version-assumed", "meta-version-required", inModern,
			"Has no handshake, and serves a request without a protocol version.",
			both(modernOnly, misreading(request(func(c server.Call) bool { return c.Meta.Version == nil }), assumeVersion))},
		{"meta-version-refused-200", "meta-version-required", onModernHTTP,
			"Has no handshake, and refuses a request without a protocol version, with the status 200.",
			both(modernOnly, refusingWithOK(func(r *http.Request) bool { return modernHeader(r) && peekMeta(r).Version == nil }))},
		{"client-info-required", "meta-client-info-optional", inModern,
			"Refuses a request without clientInfo.",
			refusing(request(func(c server.Call) bool { return jsonmatch.Lookup(c.Params, "_meta", protocol.MetaClientInfo) == nil }),
				server.InvalidParams("clientInfo is required"))},

		{"meta-capabilities-strict", "meta-capabilities-extensible", inModern,
			"Refuses a request with a client capability that it does not know.",
			refusing(request(func(c server.Call) bool {
				return hasMemberBeyond(c.Meta.Capabilities, "roots", "sampling", "elicitation", "experimental")
			}), server.InvalidParams("Unrecognized capability"))},

		{"version-unchecked", "version-unsupported-error", inModern,
			"Serves a request in any version.",
			misreading(request(isFutureVersion), assumeVersion)},
		{"version-checked-once", "version-unsupported-error", onStdio.from(protocol.Rev20260728),
			"Checks the version of the first request only.",
			misreading(request(func() callFilter {
				later := follows(anyCall)
				return func(c server.Call) bool { return later(c) && isFutureVersion(c) }
			}()), assumeVersion)},
		{"version-refused-200", "version-unsupported-error", onModernHTTP,
			"Sends -32022 with the status 200.",
			refusingWithOK(func(r *http.Request) bool {
				return protocol.Revision(server.VersionHeader(r)) > protocol.LatestModern && server.VersionHeader(r) == wire.Text(peekMeta(r).Version)
			})},
		{"version-refusal-misquotes", "version-unsupported-error", inModern,
			"Names its own version as the requested one in the data of -32022.",
			setting(request(isFutureVersion), protocol.LatestModern, "error", "data", "requested")},
		{"version-compared-by-date", "version-older-unsupported-error", inModern,
			"Has no handshake, and serves a request in any version that is older than its own.",
			both(modernOnly, misreading(namesOlderVersion, assumeVersion))},
		{"older-version-refused-200", "version-older-unsupported-error", onModernHTTP,
			"Has no handshake, and refuses an older version with the status 200.",
			both(modernOnly, refusingWithOK(func(r *http.Request) bool { return wire.Text(peekMeta(r).Version) == string(protocol.LatestLegacy) }))},
		{"discovery-required", "first-request-served", onStdio.from(protocol.Rev20260728),
			"Treats server/discover as a handshake, and refuses every request before it.",
			refusing(request(func() callFilter {
				discovered := follows(calls(protocol.MethodDiscover))
				return func(c server.Call) bool {
					return !discovered(c) && c.Method != protocol.MethodDiscover && c.Transport == server.ViaStdio
				}
			}()), server.Failure(protocol.CodeInvalidRequest, "Send server/discover first"))},

		{"result-type-missing", "result-type-present", inModern,
			"Leaves resultType out of every result.",
			removing(anyCall, "result", "resultType")},
		{"server-info-missing", "server-info-present", inModern,
			"Names itself only in the result of server/discover.",
			removing(func(c server.Call) bool { return c.Method != protocol.MethodDiscover }, "result", "_meta", protocol.MetaServerInfo)},
		{"stateless-server-pings", "server-sends-no-requests", inModern,
			"Sends a ping request ahead of the list of tools.",
			preceding(listsTools, serverPing)},
		{"stateless-ping-served", "removed-methods-refused", inModern,
			"Still answers ping in 2026-07-28.",
			intercept(request(calls(protocol.MethodPing)), func(c server.Call, _ server.Handler) { c.Succeed(object{}) })},
		{"initialize-refusal-bare", "initialize-refusal-names-versions", inModern,
			"Has no handshake, and refuses initialize without naming a version.",
			both(modernOnly, failing(calls(protocol.MethodInitialize), server.MethodNotFound(protocol.MethodInitialize)))},
	}
}

func mirroredHeaderFaults() []Fault {
	where := onModernHTTP
	post := func(c server.Call) bool { return c.Transport == server.ViaHTTP && c.Revision.Modern() && c.IsRequest() }
	stated := func(c server.Call) string { return c.Header.Get(protocol.HeaderProtocolVersion) }
	encoded := func(prefix string) callFilter {
		return func(c server.Call) bool {
			for name := range c.Header {
				if strings.HasPrefix(name, prefix) && strings.HasPrefix(c.Header.Get(name), "=?base64?") {
					return post(c)
				}
			}
			return false
		}
	}
	mismatch := server.Failure(protocol.CodeHeaderMismatch, "Header mismatch")
	return []Fault{
		{"version-header-trusted", "header-version-checked", where,
			"Takes the version from the header, whatever the body says.",
			misreading(func(c server.Call) bool { return post(c) && stated(c) != "" && c.Meta.Version != nil },
				func(c *server.Call) { c.Meta.Version = wire.Encode(stated(*c)) })},
		{"version-header-not-required", "header-version-required", where,
			"Has no handshake, and serves a request without MCP-Protocol-Version.",
			both(modernOnly, misreading(func(c server.Call) bool { return post(c) && stated(c) == "" },
				func(c *server.Call) { c.Header.Set(protocol.HeaderProtocolVersion, wire.Text(c.Meta.Version)) }))},
		{"method-header-ignored", "header-method-checked", where,
			"Ignores Mcp-Method.",
			misreading(post, func(c *server.Call) { c.Header.Set(protocol.HeaderMethod, c.Method) })},
		{"method-mismatch-wrong-code", "header-method-checked", where,
			"Refuses a wrong Mcp-Method with -32600.",
			refusing(func(c server.Call) bool { return post(c) && c.Header.Get(protocol.HeaderMethod) != c.Method },
				server.Failure(protocol.CodeInvalidRequest, "Header mismatch"))},
		{"method-mismatch-200", "header-method-checked", where,
			"Refuses a wrong Mcp-Method with the status 200.",
			refusingWithOK(func(r *http.Request) bool {
				p := wire.Peek(r)
				return modernHeader(r) && p.HasRequest() && r.Header.Get(protocol.HeaderMethod) != p.Method()
			})},
		{"name-header-ignored", "header-name-checked", where,
			"Ignores Mcp-Name.",
			misreading(post, func(c *server.Call) { c.Header.Set(protocol.HeaderName, protocol.EncodeHeaderValue(c.Subject())) })},
		{"name-header-not-decoded", "header-name-decoded", where,
			"Compares an Mcp-Name in base64 without decoding it.",
			failing(encoded(protocol.HeaderName), mismatch)},
		{"param-headers-ignored", "header-param-checked", where,
			"Ignores the Mcp-Param headers.",
			withServer(func(s *server.Server) mutator { return misreading(post, mirrorArguments(s)) })},
		{"param-header-not-decoded", "header-param-accepted", where,
			"Compares an Mcp-Param header in base64 without decoding it.",
			failing(encoded(protocol.HeaderParamPrefix), mismatch)},

		{"param-header-raw-bytes", "header-param-characters", where,
			"Takes any bytes in an Mcp-Param header.",
			misreading(post, func(c *server.Call) {
				for name := range c.Header {
					if value := c.Header.Get(name); strings.HasPrefix(name, protocol.HeaderParamPrefix) && !strings.HasPrefix(value, "=?") {
						c.Header.Set(name, protocol.EncodeHeaderValue(value))
					}
				}
			})},
		{"param-header-compared-as-text", "header-param-numeric", where,
			"Refuses 1.0 in an Mcp-Param header for the argument 1.",
			failing(func(c server.Call) bool {
				return post(c) && strings.HasSuffix(c.Header.Get(protocol.HeaderParamPrefix+"Shard"), ".0")
			}, mismatch)},

		{"unknown-method-200", "method-unknown-404", where,
			"Sends -32601 with the status 200.",
			atEndpoint(modernHeader, swappingStatus(http.StatusNotFound, http.StatusOK))},
		{"unknown-method-404-wrong-code", "method-unknown-404", where,
			"Answers an unknown method with the status 404 and -32600.",
			insteadOfError(post, protocol.CodeMethodNotFound, func(c server.Call) {
				c.Fail(server.Failure(protocol.CodeInvalidRequest, "No such route"))
			})},
		{"stateless-get-404", "legacy-verbs-405", where,
			"Has no handshake, and answers GET and DELETE with 404.",
			both(modernOnly, atEndpoint(anyRequest, swappingStatus(http.StatusMethodNotAllowed, http.StatusNotFound)))},
		{"stateless-session-id-refused", "legacy-headers-ignored", where,
			"Has no handshake, but answers 404 to a request with a session id.",
			both(modernOnly, atEndpoint(wire.InSession, answering(http.StatusNotFound, "")))},
		{"stateless-session-id-echoed", "legacy-headers-ignored", where,
			"Has no handshake, but sends back the session id that a request has.",
			both(modernOnly, atEndpoint(wire.InSession, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				w.Header().Set(protocol.HeaderSessionID, r.Header.Get(protocol.HeaderSessionID))
				next(w, r)
			}))},
	}
}

// refusing is failing with the HTTP status 400.
func refusing(when callFilter, err *protocol.Error) mutator {
	return intercept(when, func(c server.Call, _ server.Handler) {
		c.Link.SetStatus(http.StatusBadRequest)
		c.Fail(err)
	})
}

// refusingWithOK sends the right error with the status 200 in place of 400.
func refusingWithOK(when requestFilter) mutator {
	return atEndpoint(when, swappingStatus(http.StatusBadRequest, http.StatusOK))
}

// peekMeta returns the _meta of the first message in a request's body.
func peekMeta(r *http.Request) server.RequestMeta {
	if messages := wire.Peek(r).Messages; len(messages) > 0 {
		return server.MetaOf(messages[0])
	}
	return server.RequestMeta{}
}

func namesOlderVersion(c server.Call) bool {
	return c.Meta.Version != nil && protocol.Revision(wire.Text(c.Meta.Version)) < protocol.LatestModern
}

// isFutureVersion is false where the header and the body disagree.
func isFutureVersion(c server.Call) bool {
	version := wire.Text(c.Meta.Version)
	return protocol.Revision(version) > protocol.LatestModern &&
		(c.Header == nil || c.Header.Get(protocol.HeaderProtocolVersion) == version)
}

// follows picks the calls that come after one of earlier in their session.
func follows(earlier callFilter) callFilter {
	var seen sync.Map // of *session
	return func(c server.Call) bool {
		_, before := seen.Load(c.Session)
		if earlier(c) {
			seen.Store(c.Session, true)
		}
		return before
	}
}

// mirrorArguments makes the Mcp-Param headers agree with the body.
func mirrorArguments(s *server.Server) func(*server.Call) {
	return func(c *server.Call) {
		called, _ := server.Find(s.Content.Load().Tools, c.Subject())
		for _, param := range called.Headers {
			c.Header.Del(protocol.HeaderParamPrefix + param.Name)
			if value, present := param.Value(jsonmatch.Lookup(c.Params, "arguments")); present {
				c.Header.Set(protocol.HeaderParamPrefix+param.Name, protocol.EncodeHeaderValue(value))
			}
		}
	}
}
