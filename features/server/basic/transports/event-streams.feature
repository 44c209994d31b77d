@spec:basic/transports#http-with-sse @spec:2025-03-26/basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#receiving-messages
Feature: Event streams

  @rule:sse-event-complete @must @passive @http @sse
  Scenario: Every event has the form of Server-Sent Events
    Why: an SSE parser discards an event that the stream ends in the middle of, and a line that is no field. The message is lost.
    Fix: start each line of a message with "data:", and write two newlines after the last field of every event.

    Then every event is whole and terminated
    And every event has "data:" before each line of its message

  @rule:sse-data-is-message @must @passive @sse @until:2025-11-25 @spec:2025-03-26/basic/transports#backwards-compatibility
  Scenario: Messages travel as the data of "message" events
    Why: this transport defines the data of every "message" event as a JSON-RPC message, and clients look nowhere else.
    Fix: write one message to an event, and name the event "message" or not at all. Use a comment line for keep-alives.

    Then every event holds nothing but JSON-RPC and holds at most one message
    And every event is named "message" if it holds one

  @rule:stream-data-is-message @advice @passive @http @since:2025-03-26
  Scenario: A stream has one message in each "message" event, and none elsewhere
    Why: Streamable HTTP does not say how messages are put into events, but clients parse the data of every "message" event
    as JSON-RPC, and look nowhere else.
    Fix: write one message to an event, and name the event "message" or not at all. Use a comment line for keep-alives.

    Then every event holds nothing but JSON-RPC and holds at most one message
    And every event is named "message" if it holds one

  @rule:stream-unbuffered @advice @passive @http @sse @until:2025-11-25
  Scenario: Streams that stay open ask proxies not to buffer them
    Why: this became a SHOULD only in 2026-07-28, but in any revision nginx holds events back until its buffer is full.
    Fix: set X-Accel-Buffering: no on every text/event-stream response.
    In short: sends event streams that nginx will buffer
    Fix in go, mcp-go: there is no option for this: set the header in a handler around it.
    Fix in typescript-1: the transport of HTTP+SSE has no option for this: set the header on the response before you pass it on.

    Then every GET stream, and every stream with a message ahead of its response, has X-Accel-Buffering: no
