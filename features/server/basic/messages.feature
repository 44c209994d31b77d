@spec:basic/messages @spec:2025-03-26/basic/index#messages
Feature: JSON-RPC messages

  @rule:message-utf8 @must @passive @since:2025-03-26 @spec:2025-03-26/basic/transports @spec:2026-07-28/basic/transports/index#messages
  Scenario: Messages are UTF-8
    Why: a strict decoder drops the message, and a lenient one corrupts its text.
    Fix: encode all output as UTF-8 with no byte-order mark. On Windows, do not rely on the console's code page.

    Then every message is valid UTF-8, with no byte-order mark

  @rule:message-utf8-early @advice @passive @until:2024-11-05
  Scenario: Messages keep to UTF-8
    Why: this became a MUST only in 2025-03-26, but every client decodes messages as UTF-8.
    Fix: encode all output as UTF-8 with no byte-order mark. On Windows, do not rely on the console's code page.

    Then every message is valid UTF-8, with no byte-order mark

  @rule:message-version @must @passive
  Scenario: Every message says "jsonrpc": "2.0"
    Why: clients that validate the envelope discard a message without it.
    Fix: set "jsonrpc" to the string "2.0" on responses, errors and notifications alike.

    Then every message has "$.jsonrpc" that is "2.0"

  @rule:message-envelope @must @passive
  Scenario: Every message is a request, a notification or a response
    Why: a client sorts messages by their members, and cannot tell what a mixture is.
    Fix: send exactly one of "method", "result" and "error". Leave the others out instead of setting them to null,
    and make "result" and "params" objects.

    Then every message has exactly one of a string "method", a "result" and an "error", and only in 2025-03-26 comes in a batch
    And no message has "$['result','params']" that is not an object
    And every request has a string or integer id, and no notification has an id

  @rule:error-shape @must @passive @spec:basic/messages#responses @spec:2025-03-26/basic/index#responses @spec:2025-11-25/basic/index#error-responses
  Scenario: An error has an integer code and a message
    Why: clients branch on the code and show the message.
    Fix: send "error" as an object with an integer "code" and a string "message".

    Then every error has an integer "code" and a string "message"

  @rule:response-id @must @passive @spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
  Scenario: A response carries the id of its request
    Why: the id is all that ties a response to its request. With another one, the caller waits until it times out.
    Fix: copy the id from the request into results and errors, without converting it.

    Then every response has the id of a request that the client sent

  @rule:response-once @must @passive @spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
  Scenario: A request is answered once
    Why: clients report a second response as one to an unknown request, and some close the connection.
    Fix: return from the handler after sending a response or an error.

    Then no message is a second response

  @rule:request-answered @must @passive
  Scenario: Every request is answered
    Why: a request without a response hangs the caller until its timeout.
    Fix: answer every request, with an error if need be, and catch what a handler throws. An HTTP error page is no answer.

    Then every ordinary request gets a response, unless it is cancelled, or gets an HTTP error about its credentials, its session, the load or a method that is not offered

  @rule:id-preserved @must @spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
  Scenario Outline: Every legal id comes back unchanged
    Why: clients choose their ids. Some count from 0, and some use strings.
    Fix: accept any string or integer, keep it as the JSON value that it came as, and test whether it is present, not whether it is truthy.

    When the client sends a harmless request with the id <id>
    Then the response has the id <id>

    Examples:
      | case         | id                                     |
      | zero         | 0                                      |
      | negative     | -7                                     |
      | largest-safe | 9007199254740991                       |
      | digits       | "900001"                               |
      | empty        | ""                                     |
      | uuid         | "7f9c2ba4-e88f-4d1a-9c3e-0b5a6d7e8f90" |
      | non-ascii    | "é \"世界\" 🙂"                         |

  @rule:notification-unanswered @must @passive @spec:basic/messages#notifications @spec:2025-03-26/basic/index#notifications
  Scenario: A notification gets no response
    Why: the client waits for nothing, so it reports the response as a protocol error.
    Fix: send nothing for a message without an id, even when you do not know its method.
    In short: answers a notification
    Breaks claude-code: https://github.com/pzalutski-pixel/sharplens-mcp/issues/6 (2026-04-16)

    Then no notification gets a response, other than in the body of an HTTP error

  @rule:notification-unknown-survived @advice @spec:basic/messages#notifications @spec:2025-03-26/basic/index#notifications
  Scenario: The server goes on answering after a notification that it does not know
    Why: hosts send notifications from newer revisions and from extensions. No sentence forbids exiting on one,
    but every later request of that host then fails.
    Fix: ignore a notification whose method you do not know.

    Given a new connection
    When the client sends the notification "notifications/mcp-conform/unknown"
    And the client sends a harmless request
    Then the reply is a result

  @rule:id-large-preserved @advice @spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
  Scenario: An id above 2^53 keeps its digits
    Why: this is a MUST, downgraded because no JavaScript client can send such an id. Clients with 64-bit ids can.
    Fix: keep the id as raw JSON or as a 64-bit integer, not as a floating-point number.
    No option in typescript-1, typescript-2, go.
    In short: does not keep an id above 2^53

    Given a disposable connection
    When the client sends a harmless request with the id 9007199254740993, with another request behind it
    Then the response has the id 9007199254740993

  @rule:message-duplicate-keys @advice @passive
  Scenario: No object repeats a key
    Why: parsers disagree on which value counts, and strict ones, such as Go's encoding/json/v2, refuse the message.
    Fix: build messages with a JSON library instead of joining text.

    Then no message has a key twice

  @rule:server-message-shape @must @passive
  Scenario: The server's notifications and requests are well formed
    Why: clients drop a notification that fails validation, and answer such a request with an error.
    Fix: compare the params with the schema of the revision, and leave optional fields out instead of sending null.

    Then every request or notification has the shape that the revision defines

  @rule:server-method-known @advice @passive
  Scenario: The server sends only methods that the revision defines
    Why: a client has no handler for any other method, so it drops the notification or refuses the request.
    Fix: check the spelling of the method, and that the negotiated revision has it.
    In short: sends a method that the revision does not define

    Then every notification and request has a method that the revision defines for servers

  @rule:server-request-id-unique @must @passive @until:2025-11-25 @spec:basic/messages#requests @spec:2025-03-26/basic/index#requests
  Scenario: The server never uses a request id twice in a session
    Why: the client's answers to the two requests cannot be told apart.
    Fix: number your requests with one counter for the session.

    Then no two requests of the server in one session have the same id

  @rule:meta-key-format @must @passive @since:2025-06-18 @spec:2025-06-18/basic/index#_meta
  Scenario: Keys of _meta and extension ids follow the naming rules
    Why: the prefix is what keeps your keys apart from those of the protocol and of other vendors.
    Fix: write keys as "com.example/name". A name starts and ends with a letter or a digit.

    Then every result, request or notification has a valid "_meta key" wherever its shape has one

  @rule:meta-traceparent @must @passive @since:2026-07-28 @spec:2026-07-28/basic/index#_meta
  Scenario: traceparent, tracestate and baggage in _meta have their W3C formats
    Why: tracing libraries drop any other value, and the trace breaks off at your server.
    Fix: let your tracing library write them, and leave them out when there is no trace. Or use keys of your own.

    Then every result, request or notification has a valid "W3C trace context" wherever its shape has one
