Feature: Invalid params

  @rule:resource-uri-validated @must @spec:server/resources#security-considerations
  Scenario Outline: A read without a URI does not succeed
    Why: a handler that takes whatever it is given ends up reading a default, or the wrong thing.
    Fix: answer -32602 unless "uri" is a string that names one of your resources.

    Given the server declares "resources"
    When the client sends "resources/read" with the invalid params <params>
    Then the reply is not a result

    Examples:
      | case       | params               |
      | no-uri     | {}                   |
      | object-uri | {"uri": {"a":1}}     |
      | not-a-uri  | {"uri": "not a URI"} |

  @rule:prompt-name-validated @must @spec:server/prompts#security
  Scenario: Getting a prompt without a name does not succeed
    Why: the client takes whatever comes back for the prompt that the user chose.
    Fix: answer -32602 unless "name" is one of your prompts.

    Given the server declares "prompts"
    When the client sends "prompts/get" with the invalid params {"arguments": {}}
    Then the reply is not a result

  @rule:completion-input-validated @advice @since:2025-03-26 @spec:server/utilities/completion#security
  Scenario: A completion without a reference or an argument does not succeed
    Why: inputs have to be validated, but this is downgraded because an empty list is a harmless answer to nonsense.
    It hides the mistake from the author of the client.
    Fix: answer -32602 when "ref" or "argument" is missing.

    Given the server declares "completions"
    When the client sends "completion/complete" with the invalid params {}
    Then the reply is not a result
