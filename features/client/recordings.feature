@http @since:2025-11-25 @spec:basic/transports#streamable-http @spec:2026-07-28/basic/transports/streamable-http
Feature: Recordings of real servers
  The files in fixtures hold the bytes of small servers built on real SDKs.
  A request that a recording does not hold fails the scenario.

  @rule:client-recorded-go-sdk @advice
  Scenario: The client understands the official Go SDK
    Why: the client and the fake server could share a misreading of the specification.
    Fix: compare the request with the recording; if the change is intended, refresh the fixtures.

    Given the server is a recording of "go-sdk" in this revision
    And the host listens for progress
    When the caller lists the resources
    Then the result has {"items": [{"uri": "note://welcome"}]}
    When the caller reads the resource "note://welcome"
    Then the result has {"contents": [{"text": "The note at note://welcome"}]}
    When the caller lists the prompts
    Then the result lists: greet
    When the caller gets the prompt "greet" for {"name": "world"}
    Then the result has {"messages": [{"content": {"text": "Say hello to world"}}]}
    When the caller lists the tools
    Then the result lists, among others: add, count
    When the caller calls the tool "add" with {"a": 2, "b": 3}
    Then the result has {"structuredContent": {"sum": 5}}
    When the caller calls the tool "count"
    Then the host had heard, when the call returned: progress 1, progress 2

  @rule:client-recorded-mcp-go @advice
  Scenario: The client understands mark3labs/mcp-go
    Why: the client and the fake server could share a misreading of the specification.
    Fix: compare the request with the recording; if the change is intended, refresh the fixtures.

    Given the server is a recording of "mcp-go" in this revision
    And the host listens for progress
    When the caller lists the resources
    Then the result has {"items": [{"uri": "note://welcome"}]}
    When the caller reads the resource "note://welcome"
    Then the result has {"contents": [{"text": "The note at note://welcome"}]}
    When the caller lists the prompts
    Then the result lists: greet
    When the caller gets the prompt "greet" for {"name": "world"}
    Then the result has {"messages": [{"content": {"text": "Say hello to world"}}]}
    When the caller lists the tools
    Then the result lists, among others: add, count
    When the caller calls the tool "add" with {"a": 2, "b": 3}
    Then the result has {"structuredContent": {"sum": 5}}
    When the caller calls the tool "count"
    Then the host had heard, when the call returned: progress 1, progress 2

  @rule:client-recorded-typescript @advice
  Scenario: The client understands the official TypeScript SDK
    Why: the client and the fake server could share a misreading of the specification.
    Fix: compare the request with the recording; if the change is intended, refresh the fixtures.

    Given the server is a recording of "typescript" in this revision
    And the host listens for progress
    When the caller lists the resources
    Then the result has {"items": [{"uri": "note://welcome"}]}
    When the caller reads the resource "note://welcome"
    Then the result has {"contents": [{"text": "The note at note://welcome"}]}
    When the caller lists the prompts
    Then the result lists: greet
    When the caller gets the prompt "greet" for {"name": "world"}
    Then the result has {"messages": [{"content": {"text": "Say hello to world"}}]}
    When the caller lists the tools
    Then the result lists, among others: add, count
    When the caller calls the tool "add" with {"a": 2, "b": 3}
    Then the result has {"structuredContent": {"sum": 5}}
    When the caller calls the tool "count"
    Then the host had heard, when the call returned: progress 1, progress 2
