@http @since:2025-03-26 @until:2025-11-25 @spec:basic/transports#session-management
Feature: Sessions

  @rule:session-id-visible-ascii @must
  Scenario: A session id is visible ASCII
    Why: the id travels in a header, where spaces and other bytes are trimmed, re-encoded or refused.
    Fix: use only the characters 0x21 to 0x7E. A random UUID will do.

    Given the server issues session ids
    And a new connection
    Then the session id matches "^[\x21-\x7E]*$", unless it is absent

  @rule:session-consistent @must
  Scenario: A session is served, or has ended for good
    Why: once a session has ended, every request with its id has to get 404. A client whose requests reach its session
    only now and then fails at random, and a new session fares no better.
    Fix: with several replicas or workers, route by Mcp-Session-Id, keep sessions in a store that they share, or issue no session ids.

    Then no ping in a new session is served after one has got the status 400 or 404

  @rule:session-id-reusable @advice
  Scenario: A session id is good for more than one request
    Why: a server may end a session at any time. But if it does so at once, clients spend their time on handshakes, and most give up.
    Fix: store the session before you answer "initialize", and keep it until it is deleted or expires.

    Given the server issues session ids
    And a new connection
    Then none of 2 pings in a row gets the status 400 or 404, in this session or in a second try

  @rule:session-id-unique @should
  Scenario: Session ids are unique and hard to guess
    Why: whoever knows or guesses a session id can act in that session. Random ids differ in far more than 5 places,
    whatever their alphabet, and a count differs in fewer.
    Fix: make each id from a secure random source, with 128 bits or so.

    Given the session id is present, or else skip with "the server issues no session id"
    Then two new sessions have ids that differ in at least 5 places

  @rule:session-missing-400 @should
  Scenario: A request without the required session id is refused with 400
    Why: 404 tells the client that its session has ended, and 200 hides that the request was not served.
    Fix: answer 400 when the Mcp-Session-Id header is missing from any request but "initialize".
    No option in go, mcp-go.
    In short: does not answer a request without a session id with 400

    Given the server issues session ids
    When the client sends a list request without the header "Mcp-Session-Id"
    Then the reply has the status 400, or is a result

  @rule:session-delete @advice
  Scenario: DELETE ends a session, or is refused with 405
    Why: no sentence demands it of the server, but many clients send DELETE as they close. On another status Codex logs an error,
    and terminateSession in the TypeScript SDK throws.
    Fix: end the session and answer 200 or 204, or answer 405 if clients may not end sessions.

    Given the server issues session ids
    And a new connection
    When the client sends an HTTP DELETE
    Then the HTTP status is 2xx or 405

  @rule:session-ended-404 @must
  Scenario: An ended session is answered with 404
    Why: only 404 tells a client to start a new session. With any other status it retries a dead one.
    Fix: answer 404 when the session id is not in your store, and keep 400 for a missing id.
    Fix in mcp-go: pass server.WithStateful(true).
    In short: does not answer 404 in a session that has ended
    Breaks claude: https://github.com/DAWNCR0W/affine-mcp-server/issues/301 (2026-08-23)
    Breaks claude-code: https://github.com/markmhendrickson/neotoma/issues/1923 (2026-07-09)

    Given the server issues session ids
    And a disposable connection
    And the client sends an HTTP DELETE
    And the reply has the status 2xx, or else skip with "the server does not let clients end a session"
    When the client sends a harmless request
    Then the HTTP status is 404
    When the client sends an HTTP GET
    Then the HTTP status is 404 or 405

  @rule:session-id-required @advice
  Scenario Outline: A server that issues session ids checks them
    Why: this is legal, but after a restart only a refusal makes hosts start a new session. Until then their
    subscriptions and log level are silently gone.
    Fix: answer 400 without an id, and 404 to one that you do not know. Or issue no ids.

    Given the server issues session ids
    When the client sends a list request <form>
    Then the reply is not a result

    Examples:
      | case         | form                                                                   |
      | no-header    | without the header "Mcp-Session-Id"                                    |
      | never-issued | with the header "Mcp-Session-Id: 00000000-0000-4000-8000-000000000000" |

  @rule:session-id-single @advice @passive
  Scenario: A response has one Mcp-Session-Id header
    Why: fetch joins two with a comma, even if they are the same, and the client then sends back an id that the server does not know.
    Fix: set the header in one place. Look for a proxy or a middleware that adds it again.
    In short: sends its session id in two headers
    Breaks claude-code: https://github.com/bcurts/agentchattr/issues/80 (2026-07-22)

    Then no 2xx response has more than one Mcp-Session-Id header

  @rule:session-id-constant @advice @passive
  Scenario: The session id is issued once, with the initialize result
    Why: some clients take the id from every response and others only from the first, so they end up in different sessions.
    Fix: set Mcp-Session-Id on the response to "initialize". On later responses repeat that value or leave it out.

    Then no 2xx response, but that to "initialize", has a session id other than that of its request
