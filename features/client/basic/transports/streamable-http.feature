@http @since:2025-03-26 @spec:basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#sending-messages
Feature: Streamable HTTP

  @rule:client-accept-header @must @passive
  Scenario: Each request says what it accepts
    Why: servers on the official SDKs answer 406 unless both types are listed.
    Fix: send "Accept: application/json, text/event-stream" with each POST, and "Accept: text/event-stream" with each GET.

    Then each POST accepts JSON and an event stream, and each GET an event stream

  @rule:client-content-type @advice @passive
  Scenario: A POST is labelled as JSON
    Why: servers on the official SDKs refuse any other body.
    Fix: send "Content-Type: application/json".

    Then each POST is labelled as JSON

  @rule:client-token-in-header @must @passive @spec:basic/authorization#token-requirements @spec:2026-07-28/basic/authorization/index#token-requirements
  Scenario: An access token goes in a header, with every request
    Why: URLs end up in logs, and a session does not stand in for the token.
    Fix: send "Authorization: Bearer …" on each POST, GET and DELETE.

    Then an access token travels in the Authorization header, on each request of its session

  @rule:client-notification-202 @must @driven @until:2025-11-25
  Scenario: A notification is done with at its 202
    Why: that reply has no body, so a client that reads a message from it fails or hangs.
    Fix: return once the status is read.

    When the client first meets a plain server
    Then the client has gone on after a 202

  @rule:client-json-reply @must @driven
  Scenario: A reply may be plain JSON, with a charset
    Why: the server chooses between JSON and a stream, and web frameworks add the charset.
    Fix: accept both types, and compare media types without their parameters.

    Given the server replies with plain JSON
    And on "tools/list" the server sets the header "Content-Type: application/json; charset=utf-8"
    And then it lists the tool "hidden"
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-sse-reply @must @driven
  Scenario: A reply may be an event stream
    Why: the official SDKs answer with one by default.
    Fix: where the Content-Type is text/event-stream, read events until one has the response. Pass over those without data.

    Given the server replies with event streams
    When the client goes through its routine
    Then the client has called each tool that it was sent

  @rule:client-html-reply @advice
  Scenario: A web page is not read as a stream
    Why: a proxy's login page has to give an error that points at it.
    Fix: refuse any other Content-Type with protocol.ErrMalformed.

    Given on "tools/call" the server sets the header "Content-Type: text/html"
    And then it writes '<html>Please log in</html>'
    When the caller calls the tool "motto"
    Then the call fails as "malformed"

  @rule:client-http-error @advice
  Scenario: An HTTP error fails its own call and no other
    Why: gateways fail single requests all the time.
    Fix: return a *transport.StatusError, do not repeat the call, and keep the transport.

    Given on the first "tools/call" the server answers with HTTP 500
    When the caller calls the tool "motto"
    Then the call fails with HTTP 500
    And the client has sent "tools/call" once
    When the caller calls the tool "motto"
    Then the call succeeds

  @rule:client-version-header @must @passive @since:2025-06-18 @until:2025-11-25 @spec:basic/transports#protocol-version-header
  Scenario: Each request after the handshake has the version header
    Why: without it a server assumes 2025-03-26.
    Fix: send MCP-Protocol-Version on POST, GET and DELETE, with the revision from the result of initialize.

    Then each request after a handshake names the negotiated revision

  @rule:client-version-header-negotiated @should @driven @since:2025-11-25 @until:2025-11-25 @spec:basic/transports#protocol-version-header
  Scenario: The version header names the server's choice, and not the client's
    Why: a server refuses a revision that it does not speak, and the client's newest may be one.
    Fix: take MCP-Protocol-Version from the result of initialize, or disconnect.

    Given the server speaks 2025-06-18
    When the client goes through its routine
    And the client goes on with that revision
    Then no request names another revision in its header than 2025-06-18

  @rule:client-own-headers @advice
  Scenario: The caller's token and headers go with every request
    Why: a gateway checks the probe and the DELETE as it does any call.
    Fix: add them where each request is built.

    Given the client has the bearer token "scenario-token"
    And the client has the extra header "X-Tenant: blue"
    When the caller pings
    And the client closes
    Then every request has the header "Authorization: Bearer scenario-token"
    And every request has the header "X-Tenant: blue"

  @rule:client-cookies-kept @advice
  Scenario: A cookie goes back with later requests
    Why: a load balancer with sticky sessions otherwise picks a server that does not know the client.
    Fix: keep a cookie jar for each client.

    Given on the first "tools/call" the server sets the header "Set-Cookie: route=a"
    And then it answers as usual
    When the caller calls the tool "motto"
    And the caller calls the tool "motto"
    Then the last "tools/call" has the header "Cookie: route=a"

  @rule:client-redirect-keeps-post @advice
  Scenario: A redirected POST stays a POST
    Why: HTTP libraries turn it into a GET after a 301, and the message is lost.
    Fix: follow a redirect with the same method and body.

    Given on the first "tools/call" the server sets the header "Location: /mcp"
    And then it answers with HTTP 301
    When the caller calls the tool "motto"
    Then the call succeeds
    And the client has sent "tools/call" 2 times

  @rule:client-redirect-drops-secrets @advice @since:2026-07-28
  Scenario: Credentials do not follow a redirect to another origin
    Why: they were meant for the server that the user named.
    Fix: leave out the token and the caller's headers once the origin changes.

    Given the client has the bearer token "scenario-token"
    And the client has the extra header "X-Api-Key: scenario-key"
    And on "tools/call" the server points Location at a second server
    And then it answers with HTTP 307
    When the caller calls the tool "motto"
    Then the second server was sent no header "Authorization"
    And the second server was sent no header "X-Api-Key"
