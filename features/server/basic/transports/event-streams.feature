@http @sse @spec:basic/transports#http-with-sse @spec:2025-03-26/basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#receiving-messages
Feature: Event streams

  @rule:sse-event-complete @must @passive
  Scenario: Every event ends with a blank line
    Why: an SSE parser discards an event that the stream ends in the middle of, and the message in it is lost.
    Fix: write two newlines after the last field of every event.

    Then every event is whole and terminated

  @rule:sse-data-is-message @must @passive
  Scenario: Messages travel as the data of "message" events
    Why: clients parse the data of every "message" event as JSON-RPC, and look nowhere else.
    Fix: write one message to an event, start each of its lines with "data:", and name the event "message" or not at all.
    Use a comment line for keep-alives.

    Then every event holds nothing but JSON-RPC and holds at most one message
    And every event keeps its messages in the data of a "message" event
