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

  @rule:client-get-stream-optional @advice @driven
  Scenario: A refused GET leaves the session alone
    Why: the stream is optional, and many servers have none.
    Fix: after a 405, go on without the stream.

    Given on "GET" the server answers with HTTP 405
    And on "tools/list" the server pauses for 200 ms
    When the client goes through its routine
    Then the client has called each tool that it was sent

  @rule:client-get-stream-broken @advice
  Scenario Outline: So does a GET that fails in another way
    Why: servers without a stream answer with all kinds of status.
    Fix: go on without the stream.

    Given the host listens for list changes
    And on "GET" the server answers with HTTP <status>
    When the caller pings
    Then the call succeeds
    And the first "GET" got HTTP <status>
    And the client has sent "initialize" once

    Examples:
      | status |
      | 404    |
      | 500    |

  @rule:client-stream-polled @should @driven @since:2025-11-25 @spec:basic/transports#resumability-and-redelivery
  Scenario: A reply that the server interrupts is resumed
    Why: servers end long responses on purpose, and keep the rest for a client that comes back.
    Fix: keep the id of the last event, and send it as Last-Event-ID in a GET.

    Given the client reads event streams
    And on "tools/list" the server ends the stream with a retry time of 10 ms
    And then it lists the tool "hidden"
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-stream-resumed @must @driven @since:2025-11-25 @spec:basic/transports#sending-messages-to-the-server
  Scenario: A client that resumes waits for the retry time
    Why: the server has ended the response in order to shed load.
    Fix: wait for as many milliseconds as the retry field says.

    Given the client reads event streams
    And on the first "tools/list" the server ends the stream with a retry time of 1200 ms
    When the client goes through its routine
    And the client resumes the stream
    Then it has waited 1200 ms or more for that

  @rule:client-resumed-call-whole @advice @since:2025-11-25 @spec:basic/transports#resumability-and-redelivery
  Scenario: A resumed call runs once, and loses no message
    Why: the caller is not told of the break.
    Fix: go on with the same call on the resumed stream.

    Given the host listens for progress
    And on "tools/call" the server reports progress 1
    And then it ends the stream with a retry time of 30 ms
    And then it reports progress 2
    And then it answers with the text "Done"
    When the caller calls the tool "motto"
    Then the result is the text "Done"
    And a GET names the last event id
    And it has waited 30 ms or more for that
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
