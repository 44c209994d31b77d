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

  @rule:elicitation-form-no-secrets @advice @since:2025-06-18 @spec:client/elicitation#user-interaction-model
  Scenario: A form asks for no password or key
    Why: what is typed into a form passes through the client, and may reach its logs and the model. This is a MUST,
    downgraded because only the wording of a field shows what it is for.
    Fix: send the user to a page of your own with URL mode (from 2025-11-25), or take the secret from your configuration.

    Then no form field is worded like a secret

  @rule:input-required-too-early @must @until:2025-11-25 @spec:basic/lifecycle#operation
  Scenario: A session with a handshake gets no "input_required" result
    Why: clients of these revisions know no resultType. They refuse the result or take it as final, and never send the input.
    Fix: go by the negotiated version, and before 2026-07-28 send the request to the client yourself.

    Then no result has "$.result.resultType" that is "input_required"

  @rule:elicitation-complete-known @must @since:2025-11-25 @until:2025-11-25 @spec:client/elicitation#completion-notifications-for-url-mode-elicitation
  Scenario: The end of an elicitation is told to the client that was asked
    Why: another client learns of a user's sign-in, and the right one goes on waiting.
    Fix: keep the session with each elicitationId, and notify that session alone.

    Then every "notifications/elicitation/complete" names an elicitation that its session was given
