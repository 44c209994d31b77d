@spec:server/utilities/completion#requesting-completions
Feature: Completion

  @rule:completion-offered @advice @since:2025-03-26 @spec:server/utilities/completion#capabilities
  Scenario: A server that declares completions answers them
    Why: no sentence demands it, but a host that sees the capability may ask at every keystroke, and gets an error each time.
    Fix: answer "completion/complete", with no values if need be, or do not declare "completions".

    Given the server declares "completions"
    When the client asks to complete each argument of the listed prompts and templates
    Then no reply is the error -32601

  @rule:completion-declared @must @since:2025-03-26 @spec:server/utilities/completion#capabilities
  Scenario: A server that completes arguments declares it
    Why: clients do not ask a server that lacks the capability.
    Fix: add "completions": {} to your capabilities.

    Given the server does not declare "completions"
    When the client asks to complete each argument of the listed prompts and templates
    Then no reply has "$.result.completion.values[0]"

  @rule:completion-shape @must @passive @spec:server/utilities/completion#completion-results
  Scenario: Completions are well formed
    Why: clients validate the result, and show no suggestions when that fails.
    Fix: send completion.values as an array of at most 100 strings, and set hasMore when you cut it.

    Then every result of "completion/complete" has the shape that the revision defines

  @rule:completion-unknown-prompt @should @spec:server/utilities/completion#error-handling @since:2025-03-26
  Scenario: Completing for an unknown prompt gets error -32602
    Why: an empty list tells the client that the prompt exists and has no suggestions.
    Fix: look the prompt up first, and answer -32602 if there is none.

    Given the server declares "completions"
    And the server declares "prompts"
    When the client sends "completion/complete" with the params {"ref": {"type": "ref/prompt", "name": "mcp-conform-unknown"}, "argument": {"name": "a", "value": ""}}
    Then the reply is the error -32602, unless it is the error -32601

  @rule:completion-total @advice @spec:server/utilities/completion#completion-results
  Scenario: The total of a completion counts at least the values sent
    Why: hosts show "3 of 2", or compute a negative remainder.
    Fix: set total to the number of all matches, or leave it out.

    When the client asks to complete each argument of the listed prompts and templates
    Then no completion has a total that is less than the number of its values
