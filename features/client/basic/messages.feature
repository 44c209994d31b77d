@spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
Feature: Messages and errors

  @rule:client-concurrent-calls @must @spec:basic/messages#requests @spec:2025-03-26/basic/index#requests
  Scenario: Calls that overlap keep their ids and their answers apart
    Why: a host shares one client among its tasks, and answers come in any order.
    Fix: number requests atomically, write each message whole, and match responses by id.

    Given on the first "tools/call" the server pauses for 10 ms
    When 12 callers at once each have the tool "echo" repeat a text of their own
    Then the call succeeds
    And no two requests have the same id

  @rule:client-error-response @advice
  Scenario: An error response reaches the caller with its code, and harms no later call
    Why: callers tell a wrong argument from a broken server by the code.
    Fix: return a *protocol.Error, and keep the connection.

    Given on the first "tools/call" the server answers with the error -32602
    When the caller calls the tool "motto"
    Then the call fails with the MCP error -32602
    When the caller calls the tool "motto"
    Then the call succeeds

  @rule:client-malformed-result @advice
  Scenario: A result of the wrong shape is an error
    Why: an empty value in its place would look like a tool that had nothing to say.
    Fix: return protocol.ErrMalformed.

    Given on "tools/call" the server answers {"content": "a string, not a list"}
    When the caller calls the tool "motto"
    Then the call fails as "malformed"

  @rule:client-message-limit @advice
  Scenario: A message past the limit is refused
    Why: a server could otherwise fill the host's memory.
    Fix: stop reading at Options.MaxMessageBytes, and return transport.ErrTooLarge.

    Given the client allows messages of 5000 bytes
    And on "tools/call" the server answers with a text of 6000 letters
    When the caller calls the tool "motto"
    Then the call fails as "too large"

  @rule:client-long-message @advice
  Scenario: A message may be longer than 64 KB
    Why: images are larger than the line that a default scanner takes.
    Fix: grow the line buffer up to Options.MaxMessageBytes.

    Given on "tools/call" the server answers with a text of 70000 letters
    When the caller calls the tool "motto"
    Then the result is a text of 70000 letters

  @rule:client-request-with-same-id @must @until:2025-11-25 @stdio
  Scenario: A server's request is not taken for the response with the same id
    Why: each side numbers its own requests, so the two sets of ids overlap.
    Fix: treat a message with a method as a request, whatever its id.

    Given on "tools/call" the server writes '{"jsonrpc":"2.0","id":${id},"method":"ping"}\n'
    And then it answers with the text "The real answer"
    When the caller calls the tool "motto"
    Then the result is the text "The real answer"
    And the client has answered the server with {}

  @rule:client-batch-received @must @since:2025-03-26 @until:2025-03-26 @spec:2025-03-26/basic/index#batching
  Scenario Outline: A batch is taken apart
    Why: this revision lets a server put several messages in one array.
    Fix: deal with each message of the array in order.

    Given the host listens for log messages
    And on "tools/call" the server writes '<before>[{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"first"}},'
    And then it writes '{"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"second"}]}}]<after>'
    When the caller calls the tool "motto"
    Then the result is the text "second"
    And the host hears: info "first"

    @stdio
    Examples:
      | before | after |
      |        | \\n   |

    @http @sse
    Examples:
      | before | after  |
      | data:  | \\n\\n |

  @rule:client-unknown-result-type @must @since:2026-07-28
  Scenario: A result of an unknown type is invalid
    Why: read as complete, it would pass off an unfinished call as an empty one.
    Fix: accept only "complete", "input_required" or no resultType at all.

    Given on "tools/call" the server answers {"resultType": "postponed", "content": []}
    When the caller calls the tool "motto"
    Then the call fails as "malformed"

  @rule:client-closed @advice
  Scenario: A closed client sends nothing more
    Why: a late caller would otherwise wait for its whole timeout.
    Fix: return ErrClosed after Close.

    When the client closes
    And the caller calls the tool "motto"
    Then the call fails as "closed"
    And the client is not ready
    And the client has not sent "tools/call"
