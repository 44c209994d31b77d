@http @since:2026-07-28 @spec:basic/transports/streamable-http#server-validation
Feature: Mirrored headers
  A server that refuses every mismatch in one wrong way is left to header-method-checked.

  @rule:header-version-checked @must @spec:basic/transports/streamable-http#protocol-version-header
  Scenario Outline: MCP-Protocol-Version has to match the body
    Why: a gateway and the server would otherwise apply the rules of different revisions to one request.
    Fix: compare the header with io.modelcontextprotocol/protocolVersion, and answer -32020 with status 400.

    When the client sends a harmless request in version "<body>" with the header "MCP-Protocol-Version: <header>"
    Then the reply is the error -32020 or -32022 with the status 400, unless it shares a wrong refusal with a mismatched "Mcp-Method"

    Examples:
      | case         | body       | header     |
      | other-body   | 2099-01-01 | 2026-07-28 |
      | other-header | 2026-07-28 | 2099-01-01 |

  @rule:header-version-required @must @spec:basic/transports/streamable-http#protocol-version-header
  Scenario: MCP-Protocol-Version is required
    Why: only a server that also speaks 2025-03-26 has a revision to assume.
    Fix: answer -32020 with status 400 when the header is missing.

    Given the server has no handshake
    When the client sends a harmless request without the header "MCP-Protocol-Version"
    Then the reply is the error -32020 with the status 400, unless it shares a wrong refusal with a mismatched "Mcp-Method"

  @rule:header-method-checked @must
  Scenario Outline: Mcp-Method has to be there, and to match the body
    Why: gateways allow or deny by this header, so a mismatch gets any method past them.
    Fix: compare the header with the method, case included, and answer -32020 with status 400.

    When the client sends <request>
    Then the reply is the error -32020
    And the HTTP status is 400

    Examples:
      | case         | request                                                      |
      | no-header    | a list request without the header "Mcp-Method"               |
      | other-method | a list request with the header "Mcp-Method: resources/read"  |
      | on-discovery | "server/discover" with the header "Mcp-Method: tools/list"      |
      | upper-case   | "server/discover" with the header "Mcp-Method: SERVER/DISCOVER" |

  @rule:header-name-checked @must
  Scenario Outline: Mcp-Name has to be there, and to match the body
    Why: gateways allow or deny by this header, so a mismatch gets any tool, prompt or resource past them.
    Fix: on tools/call, prompts/get and resources/read, compare the header with the name or URI, and answer -32020 with status 400.

    When the client sends a request for one tool, one prompt and one resource <form>
    Then each reply is the error -32020 with the status 400, unless it shares a wrong refusal with a mismatched "Mcp-Method"

    Examples:
      | case            | form                                               |
      | no-header       | without the header "Mcp-Name"                      |
      | other-name      | with the header "Mcp-Name: another"                |
      | other-in-base64 | with the header "Mcp-Name: =?base64?YW5vdGhlcg==?=" |

  @rule:header-name-decoded @must @spec:basic/transports/streamable-http#value-encoding
  Scenario: An Mcp-Name in base64 is decoded
    Why: clients have to encode any name or URI that is not plain ASCII, so those can otherwise never be used.
    Fix: decode a value of the form =?base64?…?= before you compare it.
    No option in go.
    In short: does not decode an Mcp-Name in base64

    When the client sends a request for one tool, one prompt and one resource with the header "Mcp-Name" in base64
    Then no reply is the error -32020

  @rule:header-param-checked @must @spec:basic/transports/streamable-http#server-behavior-for-custom-headers
  Scenario Outline: An Mcp-Param header has to be there, and to match its argument
    Why: gateways route by this header, so a mismatch runs the call for another tenant or region.
    Fix: compare each x-mcp-header argument with its header, and answer -32020 with status 400.

    When the client sends "tools/call" for each mirrored argument, <form>
    Then each reply is the error -32020 with the status 400, unless it shares a wrong refusal with a mismatched "Mcp-Method"

    Examples:
      | case          | form                                                 |
      | no-header     | without the header "${mirror.header}"                |
      | other-value   | with the header "${mirror.header}: ${mirror.other}"  |
      | broken-base64 | with the header "${mirror.header}: =?base64?!!!?="   |

  @rule:header-param-accepted @must @spec:basic/transports/streamable-http#server-behavior-for-custom-headers
  Scenario Outline: A correct Mcp-Param header is accepted
    Why: clients encode values that are not plain ASCII, and send no header for an argument that they leave out.
    Fix: decode =?base64?…?= before you compare, and expect a header only for an argument that is present and not null.

    When the client sends "tools/call" for each mirrored argument, <form>
    Then no reply is the error -32020

    Examples:
      | case          | form                                                                                   |
      | plain         | with the header "${mirror.header}: ${mirror.text}"                                     |
      | base64        | with the header "${mirror.header}" in base64                                           |
      | no-argument   | without the header "${mirror.header}" and without the param "${mirror.param}"          |
      | null-argument | without the header "${mirror.header}" and with the param "${mirror.param}" set to null |

  @rule:header-param-characters @must @spec:basic/transports/streamable-http#server-behavior-for-custom-headers
  Scenario: An Mcp-Param header with characters that need encoding is refused
    Why: a gateway and the server may read such bytes as different values.
    Fix: refuse a value outside visible ASCII, space and tab with status 400, even if it equals the argument.

    When the client sends "tools/call" for each mirrored argument where "$.value" is a string, with the param "${mirror.param}" set to "é" and with the header "${mirror.header}: é"
    Then each reply has the status 400, unless it does not have the status 400 and shares a wrong refusal with a mismatched "Mcp-Method"

  @rule:header-param-numeric @should
  Scenario: A number in an Mcp-Param header is compared as a number
    Why: some clients hold every number as a float, and write 42 as 42.0.
    Fix: parse both sides before you compare them.

    When the client sends "tools/call" for each mirrored argument where "$.value" is an integer, with the header "${mirror.header}: ${mirror.text}.0"
    Then no reply is the error -32020

  @rule:method-unknown-404 @must @spec:basic/transports/streamable-http#protocol-version-header
  Scenario: An unknown method gets status 404 and error -32601
    Why: the error in the body is how a client tells this from a wrong URL or an older server.
    Fix: answer with HTTP 404 and a JSON-RPC error whose code is -32601.

    When the client sends "mcp-conform/unknown"
    Then the reply is the error -32601
    And the HTTP status is 404

  @rule:legacy-verbs-405 @should @spec:basic/transports/streamable-http#earlier-streamable-http-revisions
  Scenario Outline: A server without the handshake refuses GET and DELETE with 405
    Why: older clients send both, and take 405 as "not offered".
    Fix: answer 405 to every HTTP method but POST.

    Given the server has no handshake
    When the client sends an HTTP <verb>
    Then the HTTP status is 405

    Examples:
      | case        | verb   |
      | open-stream | GET    |
      | end-session | DELETE |

  @rule:legacy-headers-ignored @should @spec:basic/transports/streamable-http#earlier-streamable-http-revisions
  Scenario: A server without the handshake ignores session headers
    Why: a session id tells clients and load balancers that there is state to stick to.
    Fix: do not read, issue or echo Mcp-Session-Id, and ignore Last-Event-ID.

    Given the server has no handshake
    When the client sends a harmless request with the header "Mcp-Session-Id: left-over" and with the header "Last-Event-ID: 1"
    Then the reply is a result
    And the reply has no header "Mcp-Session-Id"
