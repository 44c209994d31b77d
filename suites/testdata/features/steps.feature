Feature: Each step, holding and not holding

  Scenario: pass listed
    Then the tool "ask_roots" is listed
    And the tool "absent" is not listed

  Scenario: fail listed
    Then the tool "absent" is listed

  Scenario: fail not listed
    Then the tool "echo" is not listed

  Scenario: pass text
    When the client calls the tool "count"
    Then the call succeeds
    And the text is "Counted to three."
    And the text contains "three"
    And the text does not contain "four"
    And the text matches "^Counted \w+"
    And the text is:
      """
      Counted to three.
      """

  Scenario: fail text is
    When the client calls the tool "count"
    Then the text is "Counted"

  Scenario: fail text contains
    When the client calls the tool "count"
    Then the text contains "four"

  Scenario: fail text does not contain
    When the client calls the tool "count"
    Then the text does not contain "three"

  Scenario: fail text matches
    When the client calls the tool "count"
    Then the text matches "^three"

  Scenario: fail text of an error
    When the client calls the tool "absent"
    Then the text does not contain "four"

  Scenario: pass values
    When the client calls the tool "swap" with {"a": 1, "b": 2.5}
    Then the value at "$.structuredContent.a" is 2.5
    And the value at "content[-1]['type']" is "text"
    And the value at "$.structuredContent" is {"b": 1, "a": 2.5}
    And the value at "$.structuredContent" fits the schema {"required": ["a"]}

  Scenario: fail value
    When the client calls the tool "swap" with {"a": 1, "b": 2.5}
    Then the value at "$.structuredContent.b" is "1"

  Scenario: fail missing value
    When the client calls the tool "swap" with {"a": 1, "b": 2.5}
    Then the value at "$.content[7]" is null

  Scenario: fail schema
    When the client calls the tool "swap" with {"a": 1, "b": 2.5}
    Then the value at "$.structuredContent.a" fits the schema {"type": "integer"}

  Scenario: pass mirrored arguments
    When the client calls the tool "route" with:
      | region | 7    |
      | shard  | 7    |
      | urgent | true |
    Then the text is "Routed to 7."

  Scenario: fail a table with a heading
    When the client calls the tool "echo" with:
      | name | value |
      | text | hello |

  Scenario: pass errors
    When the client calls the tool "absent"
    Then the call fails
    And the call fails with the error -32602
    And the error contains "absent"

  Scenario: fail success
    When the client calls the tool "absent"
    Then the call succeeds

  Scenario: fail error
    When the client calls the tool "count"
    Then the call fails

  Scenario: fail isError
    When the client calls the tool "absent"
    Then the call fails with isError

  Scenario: fail error code
    When the client calls the tool "absent"
    Then the call fails with the error -32601

  Scenario: fail error text
    When the client calls the tool "count"
    Then the error contains "three"

  Scenario: pass resource
    When the client reads the resource "fake://docs/readme"
    Then the text contains "é, 世界"

  Scenario: pass prompt
    When the client gets the prompt "greet" with:
      | name | 007 |
    Then the text is "Greet 007."

  Scenario: pass sampling
    Given the model will answer "a "b""
    And the model will answer "c"
    When the client calls the tool "ask_model"
    Then the text is "The model said: a "b""
    And the model was asked "Say hello"
    And the request for input has 20 at "$.maxTokens"
    When the client calls the tool "ask_model"
    Then the text is "The model said: c"
    When the client calls the tool "ask_model"
    Then the text is "The model said: c"
    When the client calls the tool "count"
    Then the server asked for no input

  Scenario: pass answers end with their scenario
    When the client calls the tool "ask_model"
    Then the text is "The model said: test"

  Scenario: fail sampling
    When the client calls the tool "ask_model"
    Then the model was asked "goodbye"

  Scenario: fail request for input
    When the client calls the tool "ask_model"
    Then the request for input has 21 at "$.maxTokens"

  Scenario: fail no input
    When the client calls the tool "ask_model"
    Then the server asked for no input

  Scenario: pass elicitation
    Given the user will accept with:
      | name | 42 |
    And the user will cancel
    When the client calls the tool "ask_user"
    Then the text is "Hello, 42."
    And the user was asked "name"
    When the client calls the tool "ask_user"
    Then the text is "Hello, stranger."

  Scenario: fail elicitation
    When the client calls the tool "ask_model"
    Then the user was asked "hello"

  Scenario: pass progress
    When the client calls the tool "count"
    Then the server reported progress at least 3 times

  Scenario: fail too little progress
    When the client calls the tool "count"
    Then the server reported progress at least 4 times

  Scenario: fail progress of an earlier call
    When the client calls the tool "count"
    When the client calls the tool "swap" with {"a": 1, "b": 2.5}
    Then the server reported progress

  Scenario: skip precondition
    Given the server declares "absent"
    When the client calls the tool "absent"
    Then the call succeeds

  Scenario: fail the same as an expectation
    Then the server declares "absent"

  Scenario: fail setup
    Given the client calls the tool "absent"

  Scenario: fail setup by a built-in step
    Given the client sends "prompts/get" with the params {"name": "absent"}

  Scenario: fail a built-in step that would skip
    Given the server answers "tasks/list"

  Scenario: error nothing sent
    Then the call fails

  Scenario: pass built-in steps
    When the client sends "tools/list"
    Then the reply is a result
    And the value at "$.tools[0].name" is "echo"
