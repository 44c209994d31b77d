@spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
Feature: Messages and errors

  @rule:client-message-valid @must @passive @spec:basic/messages#requests @spec:2025-03-26/basic/index#messages
  Scenario: All that the client sends is a JSON-RPC message
    Why: a server refuses anything else, and often cannot say which request that was.
    Fix: send "jsonrpc": "2.0", an id with each request and none with a notification, and params and a result only as objects. On stdio, write one line for each.

    Then all that the client has sent is JSON-RPC 2.0

  @rule:client-no-batch @must @passive @since:2025-06-18 @spec:2025-03-26/basic/index#messages
  Scenario: Messages come one at a time
    Why: only 2025-03-26 has batches, and later servers refuse an array.
    Fix: give each message a POST or a line of its own.

    Then the client has sent no batch

  @rule:client-id-unique @must @passive @spec:basic/messages#requests @spec:2025-03-26/basic/index#requests
  Scenario: Each request has an id of its own
    Why: a server routes responses and cancellations by the id, so a late one would hit another request.
    Fix: number the requests with a counter. Only in 2026-07-28 is an id free again once it is answered.

    Then no request has an id that is taken

  @rule:client-params-shape @must @passive @spec:basic/messages#requests @spec:2025-03-26/basic/index#requests
  Scenario: The params of a message fit its method
    Why: servers validate them against the schema, and refuse the request.
    Fix: send each required member, and leave out an optional one in place of sending null.

    Then the params of each message have the shape of their method

  @rule:client-method-of-revision @advice @passive @spec:basic/messages#requests @spec:2025-03-26/basic/index#requests
  Scenario: The client sends only the methods of its revision
    Why: 2026-07-28 has no ping, logging/setLevel or resources/subscribe, and earlier ones have no subscriptions/listen.
    Fix: choose the method by the revision in use.

    Then the client has sent no method of another revision

  @rule:client-response-matches @must @passive @until:2025-11-25
  Scenario: A response has the id of the server's request
    Why: the server otherwise waits for ever.
    Fix: answer each request once, with its id as it came, be that a string or a number.

    Then each response answers a request of the server, once

  @rule:client-sends-no-response @must @passive @since:2026-07-28 @spec:2026-07-28/basic/transports/streamable-http#sending-messages
  Scenario: A modern client sends no responses
    Why: the server sends no requests, and refuses a response.
    Fix: give input in the inputResponses of a retry.

    Then the client has sent no response

  @rule:client-input-answered @must @driven @since:2025-06-18 @spec:2026-07-28/basic/patterns/mrtr#client-requirements-basic-workflow
  Scenario Outline: What the client has declared, it answers
    Why: the server's tool waits for that input.
    Fix: answer the request or refuse it, or else do not declare the capability. In 2026-07-28, put the answer into the retry.

    Given the client declares "<capability>"
    And the client reads event streams
    And on "tools/call" the server asks, whatever the client declared, for <request>
    When the client goes through its routine
    And the server has asked
    Then the client has answered the server

    Examples:
      | capability  | request                                                                                                                     |
      | roots       | "roots/list" with {}                                                                                                        |
      | elicitation | "elicitation/create" with {"message": "Go on?", "requestedSchema": {"type": "object", "properties": {}}}                    |
      | sampling    | "sampling/createMessage" with {"messages": [{"role": "user", "content": {"type": "text", "text": "Hi"}}], "maxTokens": 20} |

  @rule:client-answer-shape @must @passive
  Scenario: An answer has the shape that the question calls for
    Why: the server's SDK validates it, and fails the tool.
    Fix: give roots as file:// URIs, an action for a form, and a role, content and a model for sampling.

    Then each answer has the shape that the server's question calls for

  @rule:client-notification-first @must @driven @until:2025-11-25 @spec:basic/messages#notifications @spec:2025-03-26/basic/index#notifications
  Scenario: A notification may come ahead of the response
    Why: servers log and report progress while they work.
    Fix: read on until the message that has the request's id.

    Given the client reads event streams
    And on "tools/list" the server logs "Listing" at the level "emergency"
    And then it lists the tool "hidden"
    When the client goes through its routine
    Then the client has called "hidden"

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

  @rule:client-long-message @advice @driven
  Scenario: A message may be longer than 64 KB
    Why: images are larger than the line that a default scanner takes.
    Fix: let the buffer for a line grow to some megabytes.

    Given the client reads event streams
    And on "tools/list" the server lists the tool "hidden", described in 200000 letters
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-request-with-same-id @must @driven @until:2025-11-25 @stdio
  Scenario: A server's request is not taken for the response with the same id
    Why: each side numbers its own requests, so the two sets of ids overlap.
    Fix: treat a message with a method as a request, whatever its id.

    Given on "tools/list" the server writes '{"jsonrpc":"2.0","id":${id},"method":"ping"}\n'
    And then it lists the tool "hidden"
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-batch-received @must @driven @since:2025-03-26 @until:2025-03-26 @spec:2025-03-26/basic/index#batching
  Scenario Outline: A batch is taken apart
    Why: this revision lets a server put several messages in one array.
    Fix: deal with each message of the array in order.

    Given the client reads event streams
    And on "tools/list" the server writes '<before>[{"jsonrpc":"2.0","id":${id},"result":HIDDEN}]<after>'
    When the client goes through its routine
    Then the client has called "hidden"

    @stdio
    Examples:
      | before | after |
      |        | \\n   |

    @http @sse
    Examples:
      | before | after  |
      | data:  | \\n\\n |

  @rule:client-unknown-result-type @must @driven @since:2026-07-28 @spec:2026-07-28/basic/index#resulttype
  Scenario: A result of an unknown type is invalid
    Why: read as complete, it would pass off an unfinished request as a finished one.
    Fix: accept only "complete", "input_required", and the types of the extensions that you declare.

    Given on "tools/list" the server answers {"resultType": "postponed", "tools": [{"name": "hidden", "inputSchema": {"type": "object"}}], "ttlMs": 0, "cacheScope": "private"}
    When the client goes through its routine
    Then the client has not called "hidden"

  @rule:client-closed @advice
  Scenario: A closed client sends nothing more
    Why: a late caller would otherwise wait for its whole timeout.
    Fix: return ErrClosed after Close.

    When the client closes
    And the caller calls the tool "motto"
    Then the call fails as "closed"
    And the client is not ready
    And the client has not sent "tools/call"
