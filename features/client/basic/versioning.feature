@spec:basic/lifecycle#version-negotiation @spec:2026-07-28/basic/versioning#backward-compatibility-with-initialization-based-versions
Feature: Finding the era

  @rule:client-prefers-modern @advice @driven @since:2026-07-28
  Scenario: A server of both eras is spoken to without a handshake
    Why: the newest revision in common has the most to offer.
    Fix: send server/discover first, and stay modern if its result lists 2026-07-28.

    Given the client speaks both eras
    And the server speaks 2025-11-25 and 2026-07-28
    When the client goes through its routine
    Then the client has called each tool that it was sent
    And the client has not sent "initialize"

  @rule:client-falls-back-on-any-error @must @driven @since:2026-07-28 @spec:2026-07-28/basic/transports/stdio#backward-compatibility
  Scenario Outline: Any refusal of the probe but a modern one leads to the handshake
    Why: legacy servers refuse an unknown first request in many ways, and -32601 is only one.
    Fix: go modern only on a result or on an error of 2026-07-28, and otherwise send initialize.

    Given the client speaks both eras
    And the server speaks 2025-11-25 and 2026-07-28
    And on "server/discover" the server <action>
    When the client goes through its routine
    Then the client has called each tool that it was sent

    @stdio
    Examples:
      | action                        |
      | answers with the error -32601 |
      | answers with the error -32602 |
      | answers with the error -32000 |

    @http
    Examples:
      | action                |
      | answers with HTTP 400 |

  @rule:client-falls-back-on-odd-answers @advice @since:2026-07-28 @spec:2026-07-28/basic/transports/stdio#backward-compatibility
  Scenario Outline: An answer to the probe that names no modern revision leads to the handshake
    Why: some legacy servers answer any method, and others cannot read the probe at all.
    Fix: go modern only on a result or a -32022 that lists a modern revision.

    Given the server speaks 2025-11-25 and 2026-07-28
    And on "server/discover" the server <action>
    When the client connects
    Then the client speaks 2025-11-25
    And the client has sent exactly: server/discover, initialize, notifications/initialized

    Examples:
      | action                                                            |
      | answers with the error -32601                                     |
      | answers {}                                                        |
      | answers {"supportedVersions": ["2025-11-25"], "capabilities": {}} |

    @stdio
    Examples:
      | action                                                                              |
      | writes '{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"Not yet"}}\\n' |

    @http
    Examples:
      | action                |
      | answers with HTTP 404 |

  @rule:client-modern-error-stands @should @driven @since:2026-07-28
  Scenario: An error of 2026-07-28 does not lead to the handshake
    Why: only a modern server sends one, and a refused initialize would hide what is wrong.
    Fix: after -32022, try a revision that the error lists, or give up.

    Given the client speaks both eras
    And the server speaks 2025-11-25 and 2026-07-28
    And on "server/discover" the server answers with the error -32022 and the data {"supported": ["2099-01-01"], "requested": "2026-07-28"}
    When the client goes through its routine
    Then the client has not sent "initialize"

  @rule:client-modern-error-returned @advice @since:2026-07-28
  Scenario Outline: An error of 2026-07-28 reaches the caller
    Why: it says what is wrong.
    Fix: return -32020, -32021, and a -32022 that lists no revision in common.

    Given the server speaks 2025-11-25 and 2026-07-28
    And on "server/discover" the server answers with the error <code> and the data {"supported": ["2099-01-01"]}
    When the client connects
    Then the call fails with the MCP error <code>
    And the client has sent exactly: server/discover

    Examples:
      | code   |
      | -32020 |
      | -32021 |
      | -32022 |

  @rule:client-falls-back-on-silence @should @since:2026-07-28 @stdio @spec:2026-07-28/basic/transports/stdio#backward-compatibility
  Scenario: A stdio server that ignores the probe gets the handshake
    Why: some legacy servers drop whatever comes ahead of initialize.
    Fix: give the probe a timeout of its own.

    Given the server speaks 2025-11-25 and 2026-07-28
    And on "server/discover" the server never answers
    And the client waits 250 ms for an answer to its probe
    When the client connects
    Then the client speaks 2025-11-25

  @rule:client-no-fallback-when-barred @advice @since:2026-07-28 @http
  Scenario: A 401 says nothing about the era
    Why: after two more refused attempts, the error that the user sees would blame the transport.
    Fix: return 401, 403, 407 and 429 at once.

    Given on "server/discover" the server answers with HTTP 401
    When the client connects
    Then the call fails with HTTP 401
    And the client has sent exactly: server/discover

  @rule:client-version-retry @should @since:2026-07-28 @spec:2026-07-28/basic/versioning#protocol-version-negotiation
  Scenario: After -32022 the client tries a revision that the error lists
    Why: that error comes from a modern server, which may have no handshake to fall back to.
    Fix: send the request once more, with a revision from data.supported.

    Given on the first "server/discover" the server answers with the error -32022 and the data {"supported": ["2026-07-28"], "requested": "2026-07-28"}
    When the client connects
    Then the client speaks 2026-07-28
    And the client has sent exactly: server/discover, server/discover

  @rule:client-version-retry-once @should @since:2026-07-28 @spec:2026-07-28/basic/versioning#protocol-version-negotiation
  Scenario: A second -32022 goes to the caller
    Why: a server that refuses the revision that it lists would be asked for ever.
    Fix: retry once, then return ErrUnsupportedRevision.

    Given on "tools/call" the server answers with the error -32022 and the data {"supported": ["2026-07-28"], "requested": "2026-07-28"}
    When the caller calls the tool "motto"
    Then the call fails as "unsupported revision"
    And the client has sent "tools/call" 2 times

  @rule:client-pinned-legacy @advice @since:2026-07-28
  Scenario: A client pinned to a legacy revision does not probe
    Why: a pin is how a user avoids a server that exits on server/discover.
    Fix: with Options.Revision set, send only what that revision has.

    Given the server speaks 2025-06-18 and 2025-11-25 and 2026-07-28
    And the client is pinned to 2025-06-18
    When the client connects
    Then the client speaks 2025-06-18
    And the client has not sent "server/discover"

  @rule:client-pinned-modern @advice @since:2026-07-28
  Scenario: A client pinned to 2026-07-28 does not fall back
    Why: a caller who pins a revision relies on it.
    Fix: with a modern Options.Revision, return the probe's error.

    Given the server speaks 2025-11-25 and 2026-07-28
    And the client is pinned to 2026-07-28
    And on "server/discover" the server answers with the error -32601
    When the client connects
    Then the call fails with the MCP error -32601
    And the client has not sent "initialize"

  @rule:client-request-meta @must @passive @since:2026-07-28 @spec:2026-07-28/basic/index#_meta
  Scenario: Each modern request says in which revision it is, and what its sender can do
    Why: the server remembers nothing from one request to the next.
    Fix: put io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities in the _meta of every request.

    Then each request has the revision and the capabilities in its _meta

  @rule:client-request-names-host @should @since:2026-07-28 @spec:2026-07-28/basic/index#_meta
  Scenario: Each modern request says who sends it
    Why: there is no handshake in which to say so once.
    Fix: put clientInfo in every _meta.

    When the caller calls the tool "motto"
    Then the last "tools/call" has the params {"_meta": {"io.modelcontextprotocol/clientInfo": {"name": "scenario-host"}}}
