@passive
Feature: Requests to the client

  @rule:sampling-tool-results-paired @must @since:2025-11-25 @spec:client/sampling#tool-use-and-result-balance
  Scenario: In a sampling request, each tool use is followed by its result
    Why: model APIs refuse a conversation in which they do not pair up.
    Fix: follow each message with tool_use blocks by a user message that holds one tool_result for each, and nothing else.

    Then every "tool_use" in a sampling request is followed by a user message of matching "tool_result" blocks only

  @rule:sampling-context-declared @should @since:2025-11-25 @spec:client/sampling#capabilities
  Scenario: A sampling request asks for context only from a client that offers it
    Why: any other client ignores includeContext, and the model answers without what you counted on.
    Fix: leave includeContext out unless the client declares sampling.context.

    Then every sampling request has no "$.params.includeContext" that is "thisServer" or "allServers", or goes to a client that declares "sampling.context"

  @rule:elicitation-complete-known @must @since:2025-11-25 @until:2025-11-25 @spec:client/elicitation#completion-notifications-for-url-mode-elicitation
  Scenario: The end of an elicitation is told to the client that was asked
    Why: another client learns of a user's sign-in, and the right one goes on waiting.
    Fix: keep the session with each elicitationId, and notify that session alone.

    Then every "notifications/elicitation/complete" names an elicitation that its session was given
