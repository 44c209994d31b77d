@http @sse @spec:basic/transports#security-warning @spec:2026-07-28/basic/transports/streamable-http#security--endpoint
Feature: Origin

  @rule:origin-foreign-refused @must
  Scenario Outline: A local server refuses a foreign Origin
    Why: through DNS rebinding, any web page can otherwise call the tools of a server on the user's machine.
    Fix: when a request has an Origin header that is not on your allow-list, answer 403.
    Compare the whole host, and do so for every HTTP method.
    Fix in typescript-1: check the header in a middleware. The transport's enableDnsRebindingProtection with allowedOrigins is deprecated, and still works.
    Fix in typescript-2: call localhostOriginValidation from @modelcontextprotocol/node.
    Fix in python: pass FastMCP transport_security with allowed_origins.
    Fix in python-fastmcp: there is no option for this: check the header in a middleware that you pass to http_app.
    Fix in go: wrap the handler in http.NewCrossOriginProtection().Handler, and check GET yourself, which that lets through.
    Fix in mcp-go: there is no option for this: check the header in a handler around it.
    In short: serves a foreign Origin

    Given the server is on a loopback address
    When the client sends each kind of HTTP request with the header "Origin: <origin>"
    Then each reply is a refusal

    Examples:
      | case           | origin                           |
      | foreign        | http://foreign.invalid           |
      | like-localhost | http://localhost.foreign.invalid |
      | like-loopback  | http://127.0.0.1.foreign.invalid |

  @rule:origin-refusal-403 @must @since:2025-11-25
  Scenario: A foreign Origin is refused with 403
    Why: other statuses send a client to the wrong remedy: a new session, a login, or an older transport.
    A server that lacks GET or DELETE may say so first, with 404 or 405.
    Fix: use status 403 when you refuse an Origin, for every HTTP method.

    Given the client sends a harmless request with the header "Origin: http://foreign.invalid"
    And the reply is a refusal, or else skip with "the server serves a foreign Origin"
    Then the HTTP status is 403
    When the client sends each kind of HTTP request with the header "Origin: http://foreign.invalid"
    Then each reply that is a refusal has the status 403, 404 or 405

  @rule:origin-remote-open @advice
  Scenario: A remote server refuses a foreign Origin
    Why: the specification does not say which origins are invalid, and a public server may serve all by policy.
    If yours is on a private network, any web page that a user there opens can reach it.
    Fix: unless the server is meant for every web page, answer 403 to an Origin that is not on your allow-list.

    Given the server is not on a loopback address
    When the client sends each kind of HTTP request with the header "Origin: http://foreign.invalid"
    Then each reply is a refusal
