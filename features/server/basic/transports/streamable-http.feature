@http @since:2025-03-26 @spec:basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#sending-messages
Feature: Streamable HTTP

  @rule:http-content-type @must @passive
  Scenario: A request is answered with JSON or with an event stream
    Why: the client picks its parser by the Content-Type, and fails the call on any other.
    Fix: answer with Content-Type application/json and one JSON object, or text/event-stream and events.

    Then every HTTP reply to a request has the Content-Type "application/json" or "text/event-stream"
    And every "application/json" reply is one JSON-RPC response

  @rule:notification-202 @must @until:2025-11-25
  Scenario: An accepted notification gets 202 and no body
    Why: clients read a body after any other success status, and fail on finding no message in it.
    Fix: answer a POST that holds a notification with status 202 and an empty body.

    Given a new client that has sent "initialize"
    When the client sends the notification "notifications/initialized"
    Then the HTTP status is 202
    And the HTTP body is empty

  @rule:notification-status @must @passive
  Scenario: Any other notification or response gets 202, or an HTTP error
    Why: 202 and an error status are the two answers that a client can tell apart without a body.
    Fix: answer with 202 and no body when you accept the message, and with 400 when you do not.

    Then every POST without a request gets 202 with no body, or an error status

  @rule:get-stream-or-405 @must @until:2025-11-25 @spec:basic/transports#listening-for-messages-from-the-server
  Scenario: GET opens an event stream, or is refused with 405
    Why: clients open this stream right after the handshake. They take 405 as "not offered", and anything else as a failure.
    Fix: answer GET with text/event-stream and flush the headers at once, or answer 405.

    Given a client with a connection of its own
    When the client sends an HTTP GET
    Then the reply is an event stream, or the HTTP status is 405

  @rule:version-header-invalid-400 @must @since:2025-06-18 @until:2025-11-25 @spec:basic/transports#protocol-version-header
  Scenario Outline: An unsupported MCP-Protocol-Version is refused with 400
    Why: serving the request lets the two sides go on in different revisions.
    Fix: check the header against the versions that you support, on every request after "initialize".

    When the client sends a harmless request with the header "MCP-Protocol-Version: <version>"
    Then the HTTP status is 400

    Examples:
      | version       |
      | 1999-01-01    |
      | not-a-version |
