@http @since:2025-03-26 @spec:basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#sending-messages
Feature: Streamable HTTP

  @rule:http-content-type @must @passive
  Scenario: A request is answered with JSON or with an event stream
    Why: the client picks its parser by the Content-Type, and fails the call on any other.
    Fix: answer with Content-Type application/json and one JSON object, or text/event-stream and events.

    Then every HTTP reply to a request has the media type "application/json" or "text/event-stream"
    And every HTTP reply to a request has one JSON-RPC response as its body, or does not have the media type "application/json"

  @rule:notification-202 @must @until:2025-11-25
  Scenario: An accepted notification gets 202 and no body
    Why: Codex fails the handshake on a 200 without a message, and clients built on the TypeScript SDK open their GET stream only after a 202.
    Fix: answer a POST that holds a notification with status 202 and an empty body.
    In short: does not answer a notification with 202 and no body
    Breaks codex: https://github.com/Leantime/leantime/issues/3785 (2026-09-13)

    Given a new client that has sent "initialize"
    When the client sends the notification "notifications/initialized"
    Then the HTTP status is 202
    And the reply has an empty body

  @rule:notification-status @must @passive
  Scenario: Any other notification or response gets 202, or an HTTP error
    Why: 202 and an error status are the two answers that a client can tell apart without a body.
    Fix: answer with 202 and no body when you accept the message, and with 400 when you do not.

    Then every POST without a request gets 202 with no body, or an error status

  @rule:get-stream-or-405 @must @until:2025-11-25 @spec:basic/transports#listening-for-messages-from-the-server
  Scenario: GET opens an event stream, or is refused with 405
    Why: clients open this stream right after the handshake. They take 405 as "not offered", and anything else as a failure.
    Fix: answer GET with text/event-stream and flush the headers at once, or answer 405.
    In short: answers GET with neither an event stream nor 405
    Breaks cursor: https://github.com/cap-js/mcp/issues/36 (2026-07-31)
    Breaks claude-code: https://github.com/f/prompts.chat/issues/1117 (2026-03-30)

    Given a new connection
    When the client sends an HTTP GET
    Then the reply is an event stream, or has the status 405

  @rule:get-stream-reopened @must @until:2025-11-25 @spec:basic/transports#listening-for-messages-from-the-server
  Scenario: A GET stream that the client has closed can be opened again
    Why: proxies and sleeping laptops cut the stream, and the client hears of no change until it has a new one.
    Fix: forget a session's GET stream when its connection closes.
    In short: refuses a new GET stream after the client has closed one
    Breaks cursor: https://github.com/render-oss/render-mcp-server/issues/26 (2026-08-12)

    Given a new connection
    When the client opens a GET stream, closes it, and asks for another until it gets one or half the timeout has passed
    Then the reply is an event stream, or has the status 405

  @rule:version-header-invalid-400 @must @since:2025-06-18 @until:2025-11-25 @spec:basic/transports#protocol-version-header
  Scenario Outline: An unsupported MCP-Protocol-Version is refused with 400
    Why: serving the request lets the two sides go on in different revisions.
    Fix: check the header against the versions that you support, on every request after "initialize", GET included.
    No option in go.
    In short: does not answer an unsupported version header with 400

    When the client sends a harmless request with the header "MCP-Protocol-Version: <version>"
    Then the HTTP status is 400
    Given a new connection
    When the client sends an HTTP GET with the header "MCP-Protocol-Version: <version>"
    Then the reply is a refusal

    Examples:
      | case      | version       |
      | unknown   | 1999-01-01    |
      | malformed | not-a-version |

  @rule:version-header-optional @should @since:2025-06-18 @until:2025-11-25 @spec:basic/transports#protocol-version-header
  Scenario: A request without MCP-Protocol-Version is served
    Why: clients of 2025-03-26 do not send the header.
    Fix: without the header, use the version of the session, or else 2025-03-26.
    Breaks claude: https://github.com/anthropics/claude-ai-mcp/issues/70 (2026-02-27)

    Given the server also speaks "2025-03-26"
    When the client sends a harmless request without the header "MCP-Protocol-Version"
    Then the reply is a result

  @rule:response-202 @must @until:2025-11-25
  Scenario: A response from the client gets 202, or an HTTP error
    Why: this is how clients answer your pings and sampling requests, and some look for a message after any other success status.
    Fix: answer a POST that holds a response with status 202 and an empty body.

    When the client sends the text {"jsonrpc":"2.0","id":"never-sent","result":{}}
    Then the HTTP status is 202 or 4xx or 5xx

  @rule:http-headers-legal-forms @must
  Scenario Outline: Legal spellings of the request headers are accepted
    Why: HTTP libraries and proxies reorder values and change the case of names.
    Fix: parse Accept as a list, and look headers up without regard to case.

    When the client sends a harmless request <form>
    Then the reply is a result

    Examples:
      | case             | form                                                        |
      | accept-reordered | with the header "Accept: text/event-stream,application/json" |
      | lower-case       | with lower-case header names                                |

  @rule:request-chunked @must
  Scenario: A request body that comes in chunks is read
    Why: HTTP/1.1 lets any client or proxy send a body without a Content-Length, and those that stream it do so.
    Fix: read the body through your HTTP library's decoder, to its end. If you need a length, answer 411.
    In short: does not read a request that comes in chunks
    Breaks claude-code: https://github.com/agentgateway/agentgateway/issues/751 (2025-12-18)

    When the client sends a harmless request with the header "Transfer-Encoding: chunked"
    Then the reply is a result, or has the status 411

  @rule:content-type-charset @advice
  Scenario: A Content-Type with a charset is accepted
    Why: no sentence demands it, but some HTTP libraries add the parameter by themselves, and clients built on them are locked out.
    Fix: parse the media type, instead of comparing the whole header.

    When the client sends a harmless request with the header "Content-Type: application/json; charset=utf-8"
    Then the reply is a result

  @rule:endpoint-no-redirect @advice @passive @spec:basic/transports#streamable-http @spec:2026-07-28/basic/transports/streamable-http
  Scenario: The endpoint does not redirect
    Why: a redirect of the endpoint breaks claude.ai and some proxies: the POST is not repeated, or loses its body or its token.
    Fix: serve the path both with and without the trailing slash. claude.ai takes the slash off a URL that has one.
    In short: redirects its endpoint
    Breaks claude: https://github.com/zoho/analytics-mcp-server/pull/22 (2026-05-08)
    Breaks claude-code: https://github.com/BerriAI/litellm/issues/23688 (2026-03-15)

    Then no ordinary request to the endpoint gets HTTP 3xx

  @rule:endpoint-without-slash @advice @spec:basic/transports#streamable-http @spec:2026-07-28/basic/transports/streamable-http
  Scenario: An endpoint with a final slash is served without it too
    Why: any path is legal, but claude.ai takes the slash off the URL that the user gives it.
    Fix: serve the path both with and without the slash.
    In short: is not served without the final slash of its URL
    Breaks claude: https://github.com/anthropics/claude-ai-mcp/issues/234 (2026-04-25)

    Then the URL without its final slash gets the same status, with no redirect

  @rule:cors-mcp-headers @advice @spec:basic/transports#streamable-http @spec:2026-07-28/basic/transports/streamable-http
  Scenario: CORS, where it is on, covers the MCP headers
    Why: a browser client cannot send a header that is not allowed, or read a session id that is not exposed.
    Fix: list the MCP headers in Access-Control-Allow-Headers, and Mcp-Session-Id in Access-Control-Expose-Headers.
    In short: allows CORS, but not for the MCP headers

    Given the server allows cross-origin requests from "http://localhost:6274"
    Then its Access-Control-Allow-Headers has "*", or Content-Type and each MCP header that a client of this revision sends
    And if it issues a session id, its Access-Control-Expose-Headers on "initialize" has "*" or Mcp-Session-Id

  @rule:cors-preflight-open @advice @spec:basic/transports#streamable-http @spec:2026-07-28/basic/transports/streamable-http
  Scenario: CORS, where it is on, lets a preflight through without a token
    Why: a browser sends no credentials with its preflight, and after a 401 never sends the request.
    Fix: put CORS in front of the token check.
    In short: answers a CORS preflight with 401

    Given the client sends a harmless request with the header "Origin: http://localhost:6274"
    And the reply has the header "Access-Control-Allow-Origin", or else skip with "the server has CORS off"
    When the client sends an HTTP OPTIONS with no token with the header "Origin: http://localhost:6274" with the header "Access-Control-Request-Method: POST"
    Then the reply does not have the status 401
