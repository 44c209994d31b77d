@until:2025-11-25 @spec:basic/lifecycle#version-negotiation
Feature: Handshake

  @rule:initialize-answered @must @spec:basic/lifecycle#initialization
  Scenario: A valid initialize request gets a result
    Why: every conversation starts here, so a server that refuses it cannot be used at all.
    Fix: answer "initialize" with your protocolVersion, capabilities and serverInfo.

    When the client opens the conversation with "initialize"
    Then the reply is a result

  @rule:initialize-shape @must @passive @spec:basic/lifecycle#initialization
  Scenario: The initialize result is well formed
    Why: clients validate this result, and give up on a server whose result they cannot read.
    Fix: send protocolVersion, capabilities as an object of objects, and serverInfo with a name and a version.

    Then every result of "initialize" has the shape that the revision defines

  @rule:version-exists @must
  Scenario: The negotiated version is a revision of the protocol
    Why: a client disconnects from a server that answers with a version nobody has published.
    Fix: put the protocol's revision in protocolVersion, such as "2025-11-25", and your own version in serverInfo.

    # SDKs still list 2024-10-07, the forerunner of 2024-11-05.
    Then the declared "protocolVersion" is "2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18" or "2025-11-25"

  @rule:version-unknown-not-echoed @must
  Scenario: An unknown version is not echoed back
    Why: an echo tells a newer client that you speak its revision, and it then sends what you cannot read.
    Fix: look the requested version up in the list that you support. If it is not there, answer with your newest.

    When a new client sends "initialize" for version "2099-01-01"
    Then the reply has no "$.result.protocolVersion" that is "2099-01-01"

  # Not on stdio, where each row would cost one more start of the server.
  @rule:version-older-not-echoed @must @http @sse
  Scenario Outline: An unknown version from the past is not echoed back
    Why: a server that takes the older of two dates agrees to revisions that it has never implemented.
    Fix: look the requested version up in the list that you support, and do not compare dates.

    Given the server answers "initialize" for version "2099-01-01" with another version, saved as "offer"
    When a new client sends "initialize" for version "<version>"
    Then the reply has no "$.result.protocolVersion" that is "<version>"

    Examples:
      | case       | version    |
      | before-all | 2024-01-01 |
      | in-between | 2025-01-01 |

  @rule:version-offer-honoured @must
  Scenario: A version that the server offers is accepted when asked for
    Why: a client that asks for a version you support has to get that version, or it may disconnect.
    Fix: answer with the requested version whenever you support it.

    Given the server answers "initialize" for version "2099-01-01" with another version, saved as "offer"
    When a new client sends "initialize" for version "${offer}"
    Then the reply is a result
    And the reply has "$.result.protocolVersion" that is "${offer}", unless it is not a result

  @rule:version-offer-latest @should
  Scenario: The counter-offer to an unknown version is the newest one
    Why: a client from the future settles on what you offer, and loses every feature that came after it.
    Fix: fall back to the newest version that you support, not to a fixed default.

    Given the server answers "initialize" for version "2099-01-01" with another version, saved as "offer"
    Then the version "${offer}" is no older than the revision under test, if the server has agreed to that revision

  @rule:version-unknown-countered @advice
  Scenario: An unknown version gets a counter-offer, not an error
    Why: the prose asks for a counter-offer while an example shows an error, so this is downgraded
    from a MUST. A client that does not retry after the error is locked out as soon as it learns a newer revision.
    Fix: answer with a result that names your newest version.
    In short: refuses an unknown version, and offers no other
    Breaks claude: https://github.com/callumalpass/tasknotes/issues/1778 (2026-04-08)
    Breaks claude-code: https://github.com/sickn33/agentic-awesome-skills/issues/1003 (2026-07-27)

    When a new client sends "initialize" for version "2099-01-01"
    Then the reply is a result

  @rule:discover-probe-survived @advice @stdio @spec:basic/lifecycle#initialization
  Scenario: A request before the handshake does not end the process
    Why: clients that speak both eras, such as GitHub Copilot CLI, open with "server/discover" and fall back to "initialize".
    Fix: answer an unknown request with error -32601, before the handshake too.
    In short: does not survive "server/discover"
    Breaks vscode: https://github.com/github/copilot-cli/issues/4809 (2026-09-10)

    When a new client sends "server/discover", which the server does not know, and then "initialize" and a ping
    Then the reply is a result

  Rule: A client with every capability, and with some that no revision defines

    Background:
      Given a new client sends "initialize" with:
        """
        {
          "capabilities": {
            "roots": {},
            "sampling": {"tools": {}},
            "elicitation": {"form": {}, "url": {}},
            "experimental": {"com.example/feature": {"enabled": true}},
            "laterAddition": {}
          },
          "clientInfo": {"name": "mcp-conform", "version": "1", "title": "MCP conformance"},
          "_meta": {"com.example/trace": "1"}
        }
        """

    @rule:initialize-extensible @must @spec:basic/lifecycle#capability-negotiation
    Scenario: The handshake succeeds whatever capabilities the client has
      Why: the set of capabilities is open, and every new client brings some that you have not heard of.
      Fix: ignore the capabilities that you do not know, and allow "_meta". Ask for roots only after the handshake.

      Then the reply is a result

    @rule:initialized-awaited @should @spec:basic/lifecycle#initialization
    Scenario: The server asks for nothing before the handshake is complete
      Why: until it sends notifications/initialized, a client may have no handlers in place.
      Fix: send requests such as "roots/list" from your handler of notifications/initialized, or later.
      In short: sends a request before the handshake is complete
      Breaks claude-code: https://github.com/agentic-research/mache/issues/86 (2026-03-13)

      When that client pings before it sends "notifications/initialized"
      Then the server has sent that client no request but "ping"

    @rule:ping-during-handshake @advice @spec:basic/lifecycle#initialization
    Scenario: A ping is answered before the handshake is complete
      Why: pings are the one request that a client may send this early, and proxies use them as health checks.
      No sentence says that the server has to be ready for them.
      Fix: exempt "ping" from your check for notifications/initialized.

      Given the server answers "ping"
      When that client pings before it sends "notifications/initialized"
      Then the reply is a result

    @rule:early-set-level-survived @advice @spec:basic/lifecycle#initialization
    Scenario: A log level that is set before the handshake is complete does not end the connection
      Why: VS Code sends "logging/setLevel" as soon as it has the result of "initialize", ahead of its notifications/initialized.
      Fix: answer the request, with a result or an error, and go on waiting for the notification.
      In short: ends at a "logging/setLevel" before notifications/initialized
      Breaks vscode: https://github.com/rudof-project/rudof/issues/518 (2026-02-27)

      Given the server declares "logging"
      Then a second ping of that client, behind a "logging/setLevel", fares as well as its first
