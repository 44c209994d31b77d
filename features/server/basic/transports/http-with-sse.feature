@sse @until:2025-11-25 @spec:basic/transports#http-with-sse @spec:2025-03-26/basic/transports#backwards-compatibility
Feature: HTTP+SSE

  @rule:sse-endpoint-event @must
  Scenario: The stream names an endpoint that takes messages
    Why: the client has no other way to learn where to POST.
    Fix: send an "endpoint" event as soon as the stream opens. Its data is the bare URI, with any prefix under which you are mounted.
    With several replicas, route each POST to the one that holds its stream.

    Then the stream of the first connection has named an endpoint, where no POST gets 404 or 405
