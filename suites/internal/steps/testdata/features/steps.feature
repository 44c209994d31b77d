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

  Scenario: pass built-in steps
    When the client sends "tools/list"
    Then the reply is a result
    And the value at "$.tools[0].name" is "echo"

  Scenario: pass saved values
    When the client calls the tool "swap" with {"a": 1, "b": 2.5}
    And the value at "$.structuredContent" is saved as "swapped"
    And the value at "$.structuredContent.a" is saved as "a"
    And the client calls the tool "swap" with {"a": "${a}", "b": ${swapped.b}}
    Then the value at "$.structuredContent.b" is "${a}"
    When the client calls the tool "send_note" with:
      | text | ${a} and ${unsaved} |
    Then the value at "$.structuredContent.sent" is "2.5 and ${unsaved}"
    And the value at "$.structuredContent.sent" matches "^${a} and"

  Scenario: pass saved values end with their scenario
    When the client calls the tool "send_note" with {"text": "${a}"}
    Then the text contains "{a}"

  Scenario: fail saving what is not there
    When the client calls the tool "count"
    And the value at "$.structuredContent.id" is saved as "id"

  Scenario: pass predicates
    When the client sends "tools/list"
    Then the value at "$.tools" has 2 items
    And the value at "$.tools" has at least 2 items and has at most 2 items
    And the value at "$.tools[*].name" contains "echo"
    And the value at "$.tools[*].name" does not contain "ech"
    And the value at "$.tools[0].name" contains "ech"
    And the value at "$.tools" contains {"name": "echo"}
    And the value at "$.tools[?@.name=='absent']" has 0 items
    And the value at "$.tools[*].absent" is absent
    And the value at "$.nextCursor" is present
    And the value at "$.nextCursor" is a string or an integer
    And the value at "$.nextCursor" is not 3
    And the value at "$.tools[0].name" is from "a" to "f"
    And the value at "$" matches {"tools": [{"name": "echo"}, {}], "absent": null}
    And the value at "$" matches:
      """
      {"tools": [{"name": "echo"}, {}]}
      """
    And the values at "$.tools[*].name" are unique

  Scenario: fail count
    When the client sends "tools/list"
    Then the value at "$.tools" has 1 item

  Scenario: fail count of what is no list
    When the client sends "tools/list"
    Then the value at "$.absent[*].name" has 0 items

  Scenario: fail contains
    When the client sends "tools/list"
    Then the value at "$.tools[*].name" contains "ech"

  Scenario: fail the opposite of a mistyped path
    When the client sends "tools/list"
    Then the value at "$.tool[*].name" does not contain "echo"

  Scenario: fail absent
    When the client calls the tool "send_note" with {"text": ""}
    Then the value at "$.structuredContent.sent" is absent

  Scenario: fail absent in an error
    When the client calls the tool "absent"
    Then the value at "$.structuredContent" is absent

  Scenario: fail subset
    When the client sends "tools/list"
    Then the value at "$" matches {"tools": [{"name": "echo"}]}

  Scenario: fail unique
    When the client sends "tools/list"
    Then the values at "$.tools[*].inputSchema.type" are unique

  Scenario: pass increasing
    When the client calls the tool "swap" with {"a": 2, "b": 1}
    Then the values at "$.structuredContent.*" are increasing

  Scenario: fail increasing
    When the client calls the tool "swap" with {"a": 1, "b": 1}
    Then the values at "$.structuredContent.*" are increasing

  Scenario: pass tables
    When the client calls the tool "send_note" with {"text": "42"}
    Then the result has:
      | $.structuredContent.sent | 42     |
      | content[0].type          | "text" |
    And the items at "$.content" are:
      | type |
      | text |

  Scenario: fail table of values
    When the client calls the tool "send_note" with {"text": "42"}
    Then the result has:
      | $.structuredContent.sent | 43 |

  Scenario: fail table of items
    When the client calls the tool "count"
    Then the items at "$.content" are:
      | type  |
      | image |

  Scenario: pass other lists
    Then the prompt "greet" is listed
    And the resource "fake://docs/readme" is listed
    And the resource "fake://docs" is not listed
    And the tool "echo" has the annotations {"readOnlyHint": true}
    And some tool has "$.name" that is "count"
    And no prompt where "$.name" is "greet" has "$.absent"

  Scenario: fail prompt listed
    Then the prompt "echo" is listed

  Scenario: fail annotations
    Then the tool "echo" has the annotations {"destructiveHint": true}

  Scenario: fail annotations of no tool
    Then the tool "absent" has no "$.annotations"

  Scenario: fail some
    Then some tool has "$.name" that is "absent"

  Scenario: fail nothing to judge
    Then every tool where "$.name" is "absent" has "$.name"

  Scenario: pass replies
    When the client sends "prompts/get" with params {"name": "absent"}
    Then the reply is not a result
    And the reply has the error -32601 or -32602
    And the reply is a success, or is an error and has "$.error.message" that contains "absent"
    When the client sends "prompts/get" for each prompt
    Then each reply is a success

  Scenario: fail each reply
    When the client sends "prompts/get" for each prompt with the params {"name": "${prompt.name}x"}
    Then each reply is the error -32601

  Scenario: fail no reply
    When the client sends "ping"
    And the client sends a harmless request
    Then no reply is a result

  Scenario: pass a disposable connection twice
    Given a disposable connection
    And a disposable connection
    When the client sends a harmless request
    Then the reply is a result

  Scenario: fail the opposite of a mistyped member
    When the client sends "tools/list"
    Then the value at "$.tools[*].nmae" does not contain "echo"

  Scenario: fail a count of a mistyped descendant
    When the client sends "tools/list"
    Then the value at "$..nmae" has 0 items

  Scenario: pass a member of no item
    When the client sends "tools/list"
    Then the value at "$.tools[?@.name=='absent'].name" does not contain "echo"

  Scenario: fail the opposite on a list
    When the client sends "tools/list"
    Then the value at "$.tools[*].name" does not match "echo"

  Scenario: fail inequality on a list
    When the client sends "tools/list"
    Then the value at "$.tools[*].name" is not "echo"

  Scenario: fail the opposite of a bound on a string
    When the client sends "tools/list"
    Then the value at "$.tools[0].name" is not at least 1

  Scenario: pass inequality of lists
    When the client sends "tools/list"
    Then the value at "$.tools[*].name" is not ["echo"]
