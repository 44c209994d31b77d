Feature: Everything

  Scenario: Sum
    When the client calls the tool "get-sum" with:
      | a | 2 |
      | b | 3 |
    Then the text contains "is 5"

  Scenario: Echo digits
    When the client calls the tool "echo" with:
      | message | 123 |
    Then the text is "Echo: 123"

  Scenario: Invalid
    When the client calls the tool "get-sum" with {"a": "x"}
    Then the call fails with isError
    And the error contains "validation"

  Scenario: Progress
    When the client calls the tool "trigger-long-running-operation" with {"duration": 0.1, "steps": 2}
    Then the server reported progress at least 2 times

  Scenario: Sampling
    Given the model will answer "forty-two"
    When the client calls the tool "trigger-sampling-request" with {"prompt": "the question"}
    Then the model was asked "the question"
    And the text contains "forty-two"

  Scenario: Elicitation
    Given the user will accept with:
      | name    | 7  |
      | integer | 12 |
    When the client calls the tool "trigger-elicitation-request"
    Then the text contains ""integer": 12"
    And the text contains ""name": "7""

  Scenario: Prompt
    When the client gets the prompt "args-prompt" with:
      | city | Oslo |
    Then the text contains "Oslo"
