@spec:basic/lifecycle#initialization @spec:2026-07-28/basic/versioning#backward-compatibility-with-initialization-based-versions
Feature: Start-up in hosts
  What is legal in the first seconds of a connection, and loses the server its tools in some host.

  @rule:start-prompt @advice @stdio
  Scenario: The first reply comes within 10 seconds
    Why: hosts give up on a server that is slow to start: many versions of Codex after 10 seconds, and OpenAI's Agents SDK after 5.
    Fix: answer first, and load models or open databases in the background, or at the first call.
    In short: takes over 10 seconds to start
    Breaks codex: https://github.com/doobidoo/mcp-memory-service/issues/561 (2026-03-06)
    Breaks openai: https://github.com/IBM/AssetOpsBench/issues/335 (2026-05-27)

    Then the first reply comes within 10 seconds, at the run's first start or at another

  @rule:handshake-offered @advice @stdio @since:2026-07-28
  Scenario: A server on stdio still answers "initialize"
    Why: it may speak only 2026-07-28, but a host of the handshake era opens with "initialize", and has no way on from a refusal.
    Fix: serve 2025-11-25 too.
    In short: speaks only 2026-07-28
    Breaks claude-code: https://github.com/lossless-claude/lcm/issues/428 (2026-09-11)

    When the client opens the conversation with "initialize"
    Then the reply is a result

  @rule:handshake-after-discover @advice @stdio @since:2026-07-28
  Scenario: A server that is slow to start takes "initialize" after "server/discover"
    Why: a host waits under a second for "server/discover", and then sends "initialize" to the same process. A server that settles
    on the era of its first request refuses that, and is lost.
    Fix: take "initialize" as long as no other request than "server/discover" has come, or start faster.
    In short: is slow to start, and then refuses "initialize" after "server/discover"
    Breaks vscode: https://github.com/github/copilot-cli/issues/4525 (2026-08-31)
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/96183 (2026-09-22)

    Then a process that takes over 1 second to answer "server/discover" still answers "initialize"

  @rule:instructions-length @advice
  Scenario: The instructions have at most 2,048 characters
    Why: any length is legal, but Claude Code cuts them there, and the model never sees the rest.
    Fix: put what matters first, and move the rest to the descriptions of tools, or to a resource.
    In short: has instructions of over 2,048 characters
    Breaks claude-code: https://github.com/nexu-io/open-design/issues/7098 (2026-08-18)

    Given the declared "instructions" is a string, or else skip with "the server gives no instructions"
    Then the declared "instructions" has at most 2048 characters

  @rule:list-during-handshake @advice @http @since:2025-03-26 @until:2025-11-25
  Scenario: A list that overtakes notifications/initialized is served
    Why: separate POSTs have no order, and Claude sends its first lists without waiting for the 202. It does not ask again.
    Fix: serve requests as soon as you have answered "initialize".
    In short: refuses a list before notifications/initialized
    Breaks claude: https://github.com/zoedsoupe/anubis-mcp/issues/198 (2026-06-30)

    Given the server answers "tools/list"
    And a new client that has sent "initialize"
    When the client sends "tools/list" with the invalid params {}
    Then the reply is a result

  @rule:list-after-handshake @advice @http @sse @until:2025-11-25
  Scenario: A list right after the handshake is served
    Why: hosts ask as soon as notifications/initialized is accepted, and go without the lists that are refused.
    Fix: mark the session as ready before you answer the notification with 202.
    In short: refuses a list right after it has accepted notifications/initialized
    Breaks claude-code: https://github.com/joshrotenberg/tower-mcp/issues/458 (2026-02-22)

    Given the server answers "tools/list"
    Then a new session gets the list at once, if it gets it half a second later

  @rule:first-list-complete @advice @stdio @until:2025-11-25 @spec:server/tools#list-changed-notification
  Scenario: The first list of tools is whole, or the rest is announced
    Why: hosts list the tools once, as they connect, and again only when told to. Some do not even then.
    The run sees what comes before its own end, and in any case within 1 s of a first list with one tool, or 3 s of an empty one.
    Fix: register every tool before you serve, or hold the first "tools/list" until you have.
    In short: lists only some of its tools at first, and announces no change
    Breaks codex: https://github.com/openai/codex/issues/35583 (2026-07-27)

    Given the server answers "tools/list"
    Then a later reading of the list has no further entry, unless a change was announced

  @rule:list-change-real @advice @until:2025-11-25 @spec:server/tools#list-changed-notification
  Scenario: Listing the tools announces no change
    Why: a host answers each announcement with a new "tools/list", so the two never stop.
    Fix: announce a change only if the list differs from the one before.
    In short: announces a change whenever its tools are listed
    Breaks vscode: https://github.com/microsoft/aspire/issues/14375 (2026-02-06)

    Given the server answers "tools/list"
    Then reading the list 3 times does not announce a change each time
