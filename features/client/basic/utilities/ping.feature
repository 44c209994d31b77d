@spec:basic/utilities/ping#behavior-requirements @spec:2026-07-28/server/discover
Feature: Ping

  @rule:client-answers-ping @must @until:2025-11-25
  Scenario: The server's ping is answered, with no handler set
    Why: a server drops a client that seems dead.
    Fix: answer ping with an empty result.

    Given on "tools/call" the server asks for "ping"
    When the caller calls the tool "motto"
    Then the call succeeds
    And the client has answered the server with {}

  @rule:client-modern-ping @advice @since:2026-07-28
  Scenario: Ping uses server/discover where there is no ping
    Why: the caller wants to know that the server answers, in either era.
    Fix: send server/discover, which every modern server has.

    When the caller pings
    Then the call succeeds
    And the client has sent exactly: server/discover, server/discover
