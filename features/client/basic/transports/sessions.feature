@http @since:2025-03-26 @until:2025-11-25 @spec:basic/transports#session-management
Feature: Sessions

  @rule:client-session-id-reused @must @passive
  Scenario: The session id goes with every later request
    Why: without it the server cannot tell whose request it has.
    Fix: keep Mcp-Session-Id from the reply to initialize, and send it on POST, GET and DELETE.

    Then each request after a handshake has the session id that it issued

  @rule:client-session-optional @advice @driven
  Scenario: A server may issue no session id
    Why: stateless servers are common, and refuse an id that they never issued.
    Fix: send neither the header nor a DELETE unless there is a session.

    Given the server issues no session id
    When the client goes through its routine
    Then the client has called each tool that it was sent
    And no request has the header "Mcp-Session-Id"
    And the client has not sent "DELETE"

  @rule:client-session-deleted @should @driven
  Scenario: Closing ends the session with a DELETE
    Why: the server otherwise keeps the session until it times out.
    Fix: send DELETE with the session id when you close, and wait for its reply.

    When the client goes through its routine
    Then the last "DELETE" got HTTP 204

  @rule:client-delete-refused @advice @driven
  Scenario: A refused DELETE is no error
    Why: a server is free not to let clients end sessions.
    Fix: ignore a 405 to the DELETE.

    Given on "DELETE" the server answers with HTTP 405
    When the client goes through its routine
    Then the client has ended by itself, with status 0

  @rule:client-session-renewed @must @driven
  Scenario: After a 404 the client starts a new session
    Why: servers forget their sessions whenever they restart.
    Fix: after a 404 to a request that has a session id, send initialize without that id.

    Given on the first "tools/call" the server forgets the session
    When the client goes through its routine
    Then the client has started a new session

  @rule:client-session-renewed-unnoticed @advice
  Scenario: The call that met the 404 is sent again
    Why: the server has not acted on it, so the caller need not know.
    Fix: send the request again after the new handshake.

    Given on the first "tools/call" the server forgets the session
    When the caller calls the tool "motto"
    Then the call succeeds
    And the first "tools/call" got HTTP 404
    And the second "initialize" has no header "Mcp-Session-Id"
    And every request since the last handshake carries the session id that it issued

  @rule:client-session-renewed-once @advice
  Scenario: A second 404 goes to the caller
    Why: behind a balancer without sticky sessions, new handshakes would never end.
    Fix: make one new handshake for one call.

    Given on "tools/call" the server forgets the session
    When the caller calls the tool "motto"
    Then the call fails with HTTP 404
    And the client has sent "initialize" 2 times

  @rule:client-session-restored @advice
  Scenario: A new session gets the old one's subscriptions and log level
    Why: the caller is not told of the new session, and would just stop hearing.
    Fix: repeat logging/setLevel and resources/subscribe after the new handshake.

    Given on the first "ping" the server forgets the session
    When the caller sets the log level "error"
    And the caller subscribes to "fake://docs/readme"
    And the caller pings
    Then the second "logging/setLevel" has the params {"level": "error"}
    And the second "resources/subscribe" has the params {"uri": "fake://docs/readme"}
