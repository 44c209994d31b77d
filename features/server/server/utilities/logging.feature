@spec:server/utilities/logging#capabilities
Feature: Logging

  @rule:logging-declared @must @passive
  Scenario: A server that logs declares it
    Why: clients set a level, and show log messages, only for a server that declares logging.
    Fix: add "logging": {} to your capabilities, or write to stderr instead.
    Fix in python, python-fastmcp: the SDK logs input that it cannot read to the client, and has no option for that. A handler for "logging/setLevel" declares the capability.
    In short: sends log messages, and does not declare logging

    Then every "notifications/message" message comes from a server that declares "logging"

  @rule:logging-set-level @advice @until:2025-11-25 @spec:server/utilities/logging#setting-log-level
  Scenario Outline: A server that declares logging lets the client set a level
    Why: no sentence demands it, but a host that sees the capability may set a level right after the handshake, and gets an error.
    Fix: answer "logging/setLevel" with {} for all eight levels, or do not declare "logging".
    Breaks vscode: https://github.com/x51xxx/codex-mcp-tool/issues/1 (2025-09-16)

    Given the server declares "logging"
    When the client sends "logging/setLevel" with the params {"level": "<level>"}
    Then the reply is a result

    Examples:
      | level     |
      | debug     |
      | info      |
      | notice    |
      | warning   |
      | error     |
      | critical  |
      | alert     |
      | emergency |

  @rule:logging-level-invalid @should @spec:server/utilities/logging#error-handling
  Scenario Outline: An unknown log level gets error -32602
    Why: the user otherwise believes that a level is set, and sees too much or nothing.
    Fix: check the level against the eight that exist, and answer -32602.
    No option in go.
    In short: does not answer an unknown log level with error -32602

    Given the server declares "logging"
    When the client sends <request>
    Then the reply is the error -32602, unless it is the error -32601

    @until:2025-11-25
    Examples:
      | case      | request                                                |
      | set-level | "logging/setLevel" with the params {"level": "chatty"} |

    @since:2026-07-28
    Examples:
      | case      | request                                                                                  |
      | in-meta   | a list request with the params {"_meta": {"io.modelcontextprotocol/logLevel": "chatty"}} |

  @rule:logging-level-respected @advice @passive @spec:server/utilities/logging#log-levels
  Scenario: No log message is below the level that the client asked for
    Why: the text implies this without a MUST or a SHOULD. Hosts show every message that arrives, and the flood buries the errors.
    Fix: compare each message's severity with the level that is set before you send it.

    Then no log message is less severe than every level that may have been in force

  @rule:logging-only-on-request @must @passive @since:2026-07-28 @spec:server/utilities/logging#per-request-log-level
  Scenario: Log messages go only to a request that asked for them
    Why: a request without a log level has opted out, and a message elsewhere belongs to no request.
    Fix: log only when the request has io.modelcontextprotocol/logLevel in _meta, on that request's stream, before its response.

    Then every log message comes during a request that set a log level and is no subscription, and on HTTP in the reply to it
