@sse @until:2025-11-25 @spec:basic/transports#http-with-sse @spec:2025-03-26/basic/transports#backwards-compatibility
Feature: HTTP+SSE

  @rule:client-sse-fallback @advice
  Scenario: A URL that refuses both kinds of POST is tried as HTTP+SSE
    Why: users paste a URL without knowing its transport.
    Fix: after 400, 404 or 405 for initialize, open a GET and post to the endpoint that it names.

    When the caller pings
    Then the call succeeds
    And the client has sent exactly: server/discover, initialize, GET, initialize, notifications/initialized, ping
    And the first "initialize" got HTTP 405
    And the last "ping" got HTTP 202

  @rule:client-sse-stream-lost @advice
  Scenario: The end of the stream ends the calls that wait on it
    Why: this transport has no other way to bring an answer.
    Fix: fail every call in flight with ErrClosed.

    Given on "tools/call" the server breaks the connection
    When the caller calls the tool "motto"
    Then the call fails as "closed"
    And the client is not ready
