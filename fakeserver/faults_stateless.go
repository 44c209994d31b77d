package fakeserver

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/protocol"
)

func statelessFaults() []fault {
	request := func(when callFilter) callFilter {
		return func(c call) bool {
			return c.revision.Modern() && c.IsRequest() && c.Method != protocol.MethodInitialize && when(c)
		}
	}
	assumeVersion := func(c *call) {
		c.meta.Version = encode(protocol.LatestModern)
		if c.header != nil {
			c.header.Set(protocol.HeaderProtocolVersion, string(protocol.LatestModern))
		}
	}
	listsTools := request(calls(protocol.MethodListTools))
	return []fault{
		{"meta-capabilities-assumed", "meta-capabilities-required", inModern,
			"Serves a request without client capabilities.",
			misreading(request(func(c call) bool { return c.meta.Capabilities == nil }), func(c *call) { c.meta.Capabilities = encode(object{}) })},
		{"meta-capabilities-refused-200", "meta-capabilities-required", onModernHTTP,
			"Refuses a request without client capabilities, with the status 200.",
			refusingWithOK(func(r *http.Request) bool { return modernHeader(r) && peekMeta(r).Capabilities == nil })},
		{"meta-version-assumed", "meta-version-required", inModern,
			"Has no handshake, and serves a request without a protocol version.",
			both(modernOnly, misreading(request(func(c call) bool { return c.meta.Version == nil }), assumeVersion))},
		{"meta-version-refused-200", "meta-version-required", onModernHTTP,
			"Has no handshake, and refuses a request without a protocol version, with the status 200.",
			both(modernOnly, refusingWithOK(func(r *http.Request) bool { return modernHeader(r) && peekMeta(r).Version == nil }))},
		{"client-info-required", "meta-client-info-optional", inModern,
			"Refuses a request without clientInfo.",
			refusing(request(func(c call) bool { return member(c.Params, "_meta", protocol.MetaClientInfo) == nil }),
				invalidParams("clientInfo is required"))},

		{"meta-capabilities-strict", "meta-capabilities-extensible", inModern,
			"Refuses a request with a client capability that it does not know.",
			refusing(request(func(c call) bool {
				return hasMemberBeyond(c.meta.Capabilities, "roots", "sampling", "elicitation", "experimental")
			}), invalidParams("Unrecognized capability"))},

		{"version-unchecked", "version-unsupported-error", inModern,
			"Serves a request in any version.",
			misreading(request(isFutureVersion), assumeVersion)},
		{"version-checked-once", "version-unsupported-error", onStdio.from(protocol.Rev20260728),
			"Checks the version of the first request only.",
			misreading(request(func() callFilter {
				later := follows(anyCall)
				return func(c call) bool { return later(c) && isFutureVersion(c) }
			}()), assumeVersion)},
		{"version-refused-200", "version-unsupported-error", onModernHTTP,
			"Sends -32022 with the status 200.",
			refusingWithOK(func(r *http.Request) bool {
				return protocol.Revision(versionHeader(r)) > protocol.LatestModern && versionHeader(r) == asText(peekMeta(r).Version)
			})},
		{"version-refusal-misquotes", "version-unsupported-error", inModern,
			"Names its own version as the requested one in the data of -32022.",
			setting(request(isFutureVersion), protocol.LatestModern, "error", "data", "requested")},
		{"discovery-required", "first-request-served", onStdio.from(protocol.Rev20260728),
			"Treats server/discover as a handshake, and refuses every request before it.",
			refusing(request(func() callFilter {
				discovered := follows(calls(protocol.MethodDiscover))
				return func(c call) bool {
					return !discovered(c) && c.Method != protocol.MethodDiscover && c.transport == viaStdio
				}
			}()), failure(protocol.CodeInvalidRequest, "Send server/discover first"))},

		{"result-type-missing", "result-type-present", inModern,
			"Leaves resultType out of every result.",
			removing(anyCall, "result", "resultType")},
		{"server-info-missing", "server-info-present", inModern,
			"Names itself only in the result of server/discover.",
			removing(func(c call) bool { return c.Method != protocol.MethodDiscover }, "result", "_meta", protocol.MetaServerInfo)},
		{"stateless-server-pings", "server-sends-no-requests", inModern,
			"Sends a ping request ahead of the list of tools.",
			preceding(listsTools, serverPing)},
		{"stateless-ping-served", "removed-methods-refused", inModern,
			"Still answers ping in 2026-07-28.",
			intercept(request(calls(protocol.MethodPing)), func(c call, _ handler) { c.succeed(object{}) })},
		{"initialize-refusal-bare", "initialize-refusal-names-versions", inModern,
			"Has no handshake, and refuses initialize without naming a version.",
			both(modernOnly, failing(calls(protocol.MethodInitialize), methodNotFound(protocol.MethodInitialize)))},
	}
}

func mirroredHeaderFaults() []fault {
	where := onModernHTTP
	post := func(c call) bool { return c.transport == viaHTTP && c.revision.Modern() && c.IsRequest() }
	stated := func(c call) string { return c.header.Get(protocol.HeaderProtocolVersion) }
	encoded := func(prefix string) callFilter {
		return func(c call) bool {
			for name := range c.header {
				if strings.HasPrefix(name, prefix) && strings.HasPrefix(c.header.Get(name), "=?base64?") {
					return post(c)
				}
			}
			return false
		}
	}
	mismatch := failure(protocol.CodeHeaderMismatch, "Header mismatch")
	return []fault{
		{"version-header-trusted", "header-version-checked", where,
			"Takes the version from the header, whatever the body says.",
			misreading(func(c call) bool { return post(c) && stated(c) != "" && c.meta.Version != nil },
				func(c *call) { c.meta.Version = encode(stated(*c)) })},
		{"version-header-not-required", "header-version-required", where,
			"Has no handshake, and serves a request without MCP-Protocol-Version.",
			both(modernOnly, misreading(func(c call) bool { return post(c) && stated(c) == "" },
				func(c *call) { c.header.Set(protocol.HeaderProtocolVersion, asText(c.meta.Version)) }))},
		{"method-header-ignored", "header-method-checked", where,
			"Ignores Mcp-Method.",
			misreading(post, func(c *call) { c.header.Set(protocol.HeaderMethod, c.Method) })},
		{"method-mismatch-wrong-code", "header-method-checked", where,
			"Refuses a wrong Mcp-Method with -32600.",
			refusing(func(c call) bool { return post(c) && c.header.Get(protocol.HeaderMethod) != c.Method },
				failure(protocol.CodeInvalidRequest, "Header mismatch"))},
		{"method-mismatch-200", "header-method-checked", where,
			"Refuses a wrong Mcp-Method with the status 200.",
			refusingWithOK(func(r *http.Request) bool {
				p := peek(r)
				return modernHeader(r) && p.hasRequest() && r.Header.Get(protocol.HeaderMethod) != p.method()
			})},
		{"name-header-ignored", "header-name-checked", where,
			"Ignores Mcp-Name.",
			misreading(post, func(c *call) { c.header.Set(protocol.HeaderName, protocol.EncodeHeaderValue(c.subject())) })},
		{"name-header-not-decoded", "header-name-decoded", where,
			"Compares an Mcp-Name in base64 without decoding it.",
			failing(encoded(protocol.HeaderName), mismatch)},
		{"param-headers-ignored", "header-param-checked", where,
			"Ignores the Mcp-Param headers.",
			withServer(func(s *Server) bend { return misreading(post, s.mirrorArguments) })},
		{"param-header-not-decoded", "header-param-accepted", where,
			"Compares an Mcp-Param header in base64 without decoding it.",
			failing(encoded(protocol.HeaderParamPrefix), mismatch)},

		{"param-header-raw-bytes", "header-param-characters", where,
			"Takes any bytes in an Mcp-Param header.",
			misreading(post, func(c *call) {
				for name := range c.header {
					if value := c.header.Get(name); strings.HasPrefix(name, protocol.HeaderParamPrefix) && !strings.HasPrefix(value, "=?") {
						c.header.Set(name, protocol.EncodeHeaderValue(value))
					}
				}
			})},
		{"param-header-compared-as-text", "header-param-numeric", where,
			"Refuses 1.0 in an Mcp-Param header for the argument 1.",
			failing(func(c call) bool {
				return post(c) && strings.HasSuffix(c.header.Get(protocol.HeaderParamPrefix+"Shard"), ".0")
			}, mismatch)},

		{"unknown-method-200", "method-unknown-404", where,
			"Sends -32601 with the status 200.",
			atEndpoint(modernHeader, swappingStatus(http.StatusNotFound, http.StatusOK))},
		{"unknown-method-404-wrong-code", "method-unknown-404", where,
			"Answers an unknown method with the status 404 and -32600.",
			insteadOfError(post, protocol.CodeMethodNotFound, func(c call) {
				c.fail(failure(protocol.CodeInvalidRequest, "No such route"))
			})},
		{"stateless-get-404", "legacy-verbs-405", where,
			"Has no handshake, and answers GET and DELETE with 404.",
			both(modernOnly, atEndpoint(anyRequest, swappingStatus(http.StatusMethodNotAllowed, http.StatusNotFound)))},
		{"stateless-session-id-refused", "legacy-headers-ignored", where,
			"Has no handshake, but answers 404 to a request with a session id.",
			both(modernOnly, atEndpoint(inSession, answering(http.StatusNotFound, "")))},
		{"stateless-session-id-echoed", "legacy-headers-ignored", where,
			"Has no handshake, but sends back the session id that a request has.",
			both(modernOnly, atEndpoint(inSession, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
				w.Header().Set(protocol.HeaderSessionID, r.Header.Get(protocol.HeaderSessionID))
				next(w, r)
			}))},
	}
}

// refusing is failing with the HTTP status 400.
func refusing(when callFilter, err *protocol.Error) bend {
	return intercept(when, func(c call, _ handler) {
		c.link.setStatus(http.StatusBadRequest)
		c.fail(err)
	})
}

// refusingWithOK sends the right error with the status 200 in place of 400.
func refusingWithOK(when requestFilter) bend {
	return atEndpoint(when, swappingStatus(http.StatusBadRequest, http.StatusOK))
}

// peekMeta returns the _meta of the first message in a request's body.
func peekMeta(r *http.Request) requestMeta {
	if messages := peek(r).messages; len(messages) > 0 {
		return metaOf(messages[0])
	}
	return requestMeta{}
}

// isFutureVersion is false where the header and the body disagree.
func isFutureVersion(c call) bool {
	version := asText(c.meta.Version)
	return protocol.Revision(version) > protocol.LatestModern &&
		(c.header == nil || c.header.Get(protocol.HeaderProtocolVersion) == version)
}

// follows picks the calls that come after one of earlier in their session.
func follows(earlier callFilter) callFilter {
	var seen sync.Map // of *session
	return func(c call) bool {
		_, before := seen.Load(c.session)
		if earlier(c) {
			seen.Store(c.session, true)
		}
		return before
	}
}

// mirrorArguments makes the Mcp-Param headers agree with the body.
func (s *Server) mirrorArguments(c *call) {
	called, _ := find(s.content.Load().tools, c.subject())
	for _, param := range called.headers {
		c.header.Del(protocol.HeaderParamPrefix + param.Name)
		if value, present := param.Value(member(c.Params, "arguments")); present {
			c.header.Set(protocol.HeaderParamPrefix+param.Name, protocol.EncodeHeaderValue(value))
		}
	}
}
