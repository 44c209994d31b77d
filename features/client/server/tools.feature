@spec:server/tools#tool-result
Feature: Tools

  @rule:client-tool-call @must @spec:server/tools#calling-tools
  Scenario: A call carries its arguments, and returns the tool's content
    Why: this is what most hosts use a client for.
    Fix: send name and arguments, and decode content.

    Given on "tools/call" the server answers with the text "Hello, ${arguments.text}"
    When the caller calls the tool "echo" with {"text": "世界"}
    Then the last "tools/call" has the params {"name": "echo", "arguments": {"text": "世界"}}
    And the result is the text "Hello, 世界"

  @rule:client-tool-failure @advice @spec:server/tools#error-handling
  Scenario: A tool that ran and failed gives a result
    Why: its text is for the model, which can then correct itself.
    Fix: return the result with IsError, and no error.

    Given on "tools/call" the server answers {"isError": true, "content": [{"type": "text", "text": "No such city"}]}
    When the caller calls the tool "motto"
    Then the result has {"isError": true, "content": [{"text": "No such city"}]}

  @rule:client-content-kinds @advice @since:2025-06-18
  Scenario Outline: Every kind of content reaches the caller, unknown kinds too
    Why: a dropped block is lost without a trace, and new revisions add kinds.
    Fix: decode the known kinds, and keep any other whole in Content.Raw.

    Given on "tools/call" the server answers {"content": [<block>]}
    When the caller calls the tool "motto"
    Then the result has {"content": [<block>]}

    Examples:
      | block                                                                      |
      | {"type": "text", "text": "", "annotations": {"audience": ["user"]}}        |
      | {"type": "image", "data": "AAH+/w==", "mimeType": "image/png"}             |
      | {"type": "audio", "data": "AAH+/w==", "mimeType": "audio/wav"}             |
      | {"type": "resource_link", "uri": "file:///notes", "name": "notes"}         |
      | {"type": "resource", "resource": {"uri": "file:///notes", "text": "Milk"}} |
      | {"type": "hologram", "text": {"depth": 3}}                                 |

  @rule:client-odd-block @advice
  Scenario Outline: One odd block does not fail the call
    Why: the tool has run, and the caller would lose all that it said.
    Fix: read base64 and integers in any common form, and keep a malformed block whole in Content.Raw.

    Given on "tools/call" the server answers {"content": [<sent>, {"type": "text", "text": "Done"}]}
    When the caller calls the tool "motto"
    Then the result has {"content": [<got>, {"text": "Done"}]}

    # 1024.0 equals 1024, so the dropped "id" is what shows that the block was read and not kept raw.
    Examples:
      | sent                                               | got                        |
      | {"type": "image", "data": "AAH+/w"}                | {"data": "AAH+/w=="}       |
      | {"type": "text", "text": "Hi", "id": 7}            | {"text": "Hi"}             |
      | {"type": "resource_link", "size": 1024.0, "id": 7} | {"size": 1024, "id": null} |
      | {"type": "image", "data": "data:,Hi"}              | {"data": "data:,Hi"}       |

  @rule:client-large-integers @advice @since:2025-06-18 @spec:server/tools#structured-content
  Scenario: Integers above 2^53 keep every digit, in both directions
    Why: a database id that is rounded names another row.
    Fix: keep arguments and structured content as JSON text.

    Given on "tools/call" the server answers {"content": [], "structuredContent": {"row": 9007199254740995}}
    When the caller calls the tool "motto" with {"row": 9007199254740993}
    Then the last "tools/call" has the params {"arguments": {"row": 9007199254740993}}
    And the result has {"structuredContent": {"row": 9007199254740995}}
