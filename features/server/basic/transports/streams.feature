@http @since:2025-03-26 @spec:basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#receiving-messages
Feature: Streams

  @rule:response-on-own-stream @must @passive @spec:basic/transports#listening-for-messages-from-the-server @spec:2026-07-28/basic/transports/streamable-http#receiving-messages
  Scenario: A response travels in the reply to its own POST
    Why: clients wait for it there. They need not open a GET stream at all.
    Fix: keep the HTTP response with the request's id, and write the JSON-RPC response to it alone.

    Then every message that has no "$.method" comes in the reply to its request, resumed or not

  @rule:message-on-one-stream @must @passive @until:2025-11-25 @spec:basic/transports#multiple-connections
  Scenario: No message is sent on two streams
    Why: the client handles it twice: two log lines, or two questions to the user.
    Fix: pick one of the session's open streams for each message.

    Then no message appears on more than one stream of a session

  @rule:notification-on-own-stream @must @passive @since:2026-07-28
  Scenario: Progress travels in the reply to its own request
    Why: a stream belongs to one request, and another client or instance may be reading the others.
    Fix: write progress to the stream of the request that sent the token.

    Then every "notifications/progress" message comes in the reply to its request, resumed or not

  @rule:stream-ends-after-response @should @passive
  Scenario: A reply stream ends after the response
    Why: each open stream holds a connection, and a browser has six for a host.
    Fix: end the HTTP response once you have written the JSON-RPC response.

    Then no reply stream stays open for more than 500 ms after it has carried its response

  @rule:stream-open-until-response @should @passive @until:2025-06-18
  Scenario: A reply stream stays open until the response
    Why: before 2025-11-25 a client need not resume a stream, and then fails the request.
    Fix: close the stream early only in a session of 2025-11-25.

    Then no reply stream is closed ahead of its response

  @rule:sse-event-id-unique @must @passive @until:2025-11-25 @spec:basic/transports#resumability-and-redelivery
  Scenario: Event ids are unique in a session
    Why: Last-Event-ID is all that says which stream to resume, and from where.
    Fix: put the stream's identity into each id, or count across all streams of the session.

    Then no two events in one session have the same id, other than on a resumed stream

  @rule:sse-resume-own-stream @must @until:2025-11-25 @spec:basic/transports#resumability-and-redelivery
  Scenario: Resuming a stream replays nothing from another
    Why: the client has had those messages already, and takes the copies for protocol errors.
    In another session, they are another user's data.
    Fix: store events by session and stream, and replay only those of the stream that Last-Event-ID belongs to.

    Given a new connection
    When the client has two requests answered on streams with event ids, and both it and another session resume the first from its first event
    Then the response to the second request is not replayed
    And the other session gets neither response

  @rule:sse-priming-event @should @passive @since:2025-11-25 @until:2025-11-25
  Scenario: A reply stream starts with an event id and no data
    Why: without an id, a client cannot resume a stream that breaks before the first message.
    Fix: send an event with an id and an empty data field as you open the stream.
    Fix in typescript-1: set the transport's eventStore.
    Fix in typescript-2: createMcpHandler has no option for this.
    Fix in python: pass FastMCP an event_store.
    Fix in python-fastmcp: pass http_app an event_store.
    Fix in go: set StreamableHTTPOptions.EventStore.
    Fix in mcp-go: pass server.WithEventStore.
    In short: opens a reply stream without an event to resume from

    Then every "$.events[0]" in a reply stream has "$.id" and has "$.data" that is ""

  @rule:sse-retry-before-close @should @passive @since:2025-11-25 @until:2025-11-25
  Scenario: A stream that is closed early says when to come back
    Why: without a retry field, each client picks its own delay, and some reconnect at once and without end.
    Fix: send a retry field before you close a stream whose response is still to come.

    Then every reply stream that is closed ahead of its response has "$.retry"

  @rule:sse-no-buffering-header @should @passive @since:2026-07-28
  Scenario: Event streams ask proxies not to buffer them
    Why: nginx otherwise holds progress and notifications back until its buffer is full.
    Fix: set X-Accel-Buffering: no on every text/event-stream response.
    Fix in go, mcp-go: there is no option for this: set the header in a handler around it.
    Fix in typescript-1: the transport of HTTP+SSE has no option for this: set the header on the response before you pass it on.
    In short: sends event streams that nginx will buffer

    Then every HTTP reply to a request that is an event stream has the header "X-Accel-Buffering: no"

  @rule:ask-on-own-stream @advice @passive @until:2025-11-25 @spec:basic/transports#listening-for-messages-from-the-server
  Scenario: A tool asks for input in the reply to its own call
    Why: the GET stream should carry only what belongs to no running request. Codex shows a question from there only after the call has timed out.
    Fix: send the request on the stream of the call.
    Fix in typescript-1: pass relatedRequestId in the request's options, or use the handler's extra.sendRequest.
    In short: asks for a call's input on the GET stream
    Breaks codex: https://github.com/mark3labs/mcp-go/issues/932 (2026-07-16)

    Then no elicitation or sampling request comes on the GET stream while a tool call waits

  @rule:get-stream-lasts @advice @until:2025-11-25 @spec:basic/transports#listening-for-messages-from-the-server
  Scenario: A GET stream does not end at once
    Why: a server may close it at any time, but hosts open another at once, and so on all day.
    Fix: answer GET with 405 if you have nothing to send there.
    In short: ends each GET stream at once, so hosts reconnect without end
    Breaks codex, claude-code: https://github.com/CoinStatsHQ/coinstats-mcp/pull/29 (2026-08-14)

    Given a new connection
    Then a GET stream stays open, carries a message, or says when to come back
