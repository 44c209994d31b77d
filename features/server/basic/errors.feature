@spec:basic/messages#responses @spec:2025-03-26/basic/index#responses @spec:2025-11-25/basic/index#error-responses
Feature: Errors

  @rule:method-unknown-refused @must
  Scenario: An unknown method does not succeed
    Why: clients try a method to learn whether it exists, and take a result for a yes.
    Fix: answer any method that you do not implement with error -32601.
    In short: answers an unknown method with a success

    When the client sends "mcp-conform/unknown"
    Then the reply is not a result

  @rule:method-unknown-code @advice
  Scenario: An unknown method gets error -32601
    Why: JSON-RPC defines the code without demanding it. It is the only answer by which a client
    can tell "not offered" from a broken server.
    Fix: answer with a JSON-RPC error whose code is -32601.
    No option in python, python-fastmcp, go.
    In short: does not answer an unknown method with error -32601

    When the client sends "mcp-conform/unknown"
    Then the reply is the error -32601, unless it is a success

  @rule:malformed-survived @advice
  Scenario: The server goes on answering after input that it cannot read
    Why: a client may not send this, but one stray line then fails every later request of the host.
    Fix: catch the parse error, answer -32700 or nothing, and read on.
    No option in go.
    In short: stops answering after input that it cannot read

    Given a disposable connection
    When the client sends the text {"jsonrpc": "2.0", "id":
    And the client sends the text ["not a message"]
    And the client sends the text {"jsonrpc": "2.0", "id": null, "method": 7}
    And the client sends a harmless request
    Then the reply is a result

  @rule:malformed-error-code @advice @passive
  Scenario: Input that cannot be read is blamed on the client
    Why: silence, plain text and the codes -32700 and -32600 are all fine. A result, another code, a malformed error or
    HTTP 500 makes clients and load balancers retry what can never work.
    Fix: answer -32700 to broken JSON and -32600 to JSON that is no message, with HTTP 400.

    Then every unreadable input gets the error -32700 or -32600, HTTP 4xx, or no response, and never HTTP 5xx

  @rule:error-code-undefined @advice @passive @spec:2026-07-28/basic/index#error-codes
  Scenario: Errors do not use codes that JSON-RPC keeps for itself
    Why: JSON-RPC reserves -32768 to -32100 for its own future use, so clients cannot act on such a code.
    From 2026-07-28 this is a SHOULD for new codes only, so it is downgraded.
    Fix: use a standard code, or one outside -32768 to -32000.

    Then every error has a code outside -32768 to -32100, or is the error -32700, -32600, -32601, -32602 or -32603

  @rule:error-code-reserved @must @passive @since:2026-07-28 @spec:2026-07-28/basic/index#error-codes
  Scenario: Codes that MCP reserves are used only as defined
    Why: clients act on these codes: they change version, fix headers, or ask for a capability.
    A -32002 for an unknown resource is left to resource-unknown-invalid-params.
    Fix: do not send -32002, -32042, or a code from -32020 to -32099 in a meaning of your own.

    Then no error has the code -32002, or one from -32099 to -32020 other than -32020 on HTTP, -32021, and -32022 for another version

  @rule:error-code-legacy-range @advice @passive @since:2026-07-28 @spec:2026-07-28/basic/index#error-codes
  Scenario: Errors keep out of the range -32000 to -32019
    Why: older implementations gave these codes meanings of their own, so a client can assume none.
    This is a SHOULD for new implementations only, so it is downgraded.
    Fix: use a standard code, or one outside -32768 to -32000.

    Then every error has a code outside -32019 to -32000, or is the error -32002

  @rule:error-data-shape @must @passive @since:2025-11-25
  @spec:2025-11-25/client/elicitation#url-elicitation-required-error @spec:2026-07-28/basic/index#error-codes
  Scenario Outline: Errors that MCP defines carry the data that it defines
    Why: the client needs the data to recover: the versions to choose from, or the capability to add.
    Fix: send data.supported and data.requested with -32022, data.requiredCapabilities with -32021, and data.elicitations with -32042.

    Then every error with the code <code> has "<path>"
    And every error with the code <code> has the shape that the revision defines, or has no "<path>"

    @until:2025-11-25
    Examples:
      | case         | code   | path                      |
      | elicitations | -32042 | $.error.data.elicitations |

    @since:2026-07-28
    Examples:
      | case         | code   | path                              |
      | supported    | -32022 | $.error.data.supported            |
      | requested    | -32022 | $.error.data.requested            |
      | capabilities | -32021 | $.error.data.requiredCapabilities |
