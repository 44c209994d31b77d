@passive
Feature: Requests to the client

  @rule:sampling-tool-results-paired @must @since:2025-11-25 @spec:client/sampling#tool-use-and-result-balance
  Scenario: In a sampling request, each tool use is followed by its result
    Why: model APIs refuse a conversation in which they do not pair up.
    Fix: follow each message with tool_use blocks by a user message that holds one tool_result for each, and nothing else.

    Then every "tool_use" in a sampling request is followed by a message of matching "tool_result" blocks only
