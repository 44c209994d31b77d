@http @since:2025-03-26 @until:2025-11-25 @spec:basic/transports#listening-for-messages-from-the-server
Feature: The GET stream, and resuming

  @rule:client-get-stream @advice
  Scenario: Messages that belong to no request arrive on the GET stream
    Why: a server has no other way to announce a change between calls.
    Fix: open the stream after the handshake, if the host has a handler.

    Given the host listens for list changes
    And on "ping" the server notifies "notifications/prompts/list_changed" on the GET stream
    When the caller pings
    Then the host hears: prompts changed
    And the first "GET" has the header "Accept: text/event-stream"

  @rule:client-get-stream-optional @advice
  Scenario Outline: A refused GET leaves the session alone
    Why: the stream is optional, and servers without one answer with all kinds of status.
    Fix: go on without the stream.

    Given the host listens for list changes
    And on "GET" the server answers with HTTP <status>
    When the caller pings
    Then the call succeeds
    And the first "GET" got HTTP <status>
    And the client has sent "initialize" once

    Examples:
      | status |
      | 405    |
      | 404    |
      | 500    |

  @rule:client-stream-resumed @must @since:2025-11-25 @spec:basic/transports#resumability-and-redelivery
  Scenario: A reply that the server interrupts is resumed after its retry time
    Why: servers end long responses on purpose, and keep the rest for a client that comes back.
    Fix: wait for the time in retry, then send a GET with Last-Event-ID.

    Given the host listens for progress
    And on "tools/call" the server reports progress 1
    And then it ends the stream with a retry time of 300 ms
    And then it reports progress 2
    And then it answers with the text "Done"
    When the caller calls the tool "motto"
    Then the result is the text "Done"
    And a GET names the last event id, 300 ms or more after that event
    And the host hears: progress 1, progress 2
    And the client has sent "tools/call" once

  @rule:client-resumption-bounded @advice @spec:basic/transports#resumability-and-redelivery
  Scenario: Attempts to resume come to an end
    Why: a client that reconnects for ever never answers its caller.
    Fix: give up after five attempts that bring nothing.

    Given on "tools/call" the server ends the stream with a retry time of 1 ms
    And on "GET" the server answers with HTTP 503
    When the caller calls the tool "motto"
    Then the call fails as "no reply"
    And the client has sent "GET" 5 times
