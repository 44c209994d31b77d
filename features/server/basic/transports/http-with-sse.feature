@sse @until:2025-11-25 @spec:basic/transports#http-with-sse @spec:2025-03-26/basic/transports#backwards-compatibility
Feature: HTTP+SSE

  @rule:sse-endpoint-event @must
  Scenario: The stream names an endpoint that takes messages
    Why: the client has no other way to learn where to POST.
    Fix: send an "endpoint" event as soon as the stream opens. Its data is the bare URI, with any prefix under which you are mounted.

    When the client opens the conversation with "initialize"
    Then the stream has named an endpoint, where the POST gets neither 404 nor 405
