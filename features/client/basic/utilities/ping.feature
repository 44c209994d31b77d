@spec:basic/utilities/ping#behavior-requirements @spec:2026-07-28/server/discover
Feature: Ping

  @rule:client-answers-ping @must @driven @until:2025-11-25
  Scenario: The server's ping is answered
    Why: a server drops a client that seems dead.
    Fix: answer ping with an empty result, also while a request of yours is waiting.

    Given the client reads event streams
    And on the first "tools/call" the server asks for "ping"
    When the client goes through its routine
    And the server has asked
    Then the client has answered the server with {}

  @rule:client-modern-ping @advice @since:2026-07-28
  Scenario: Ping uses server/discover where there is no ping
    Why: the caller wants to know that the server answers, in either era.
    Fix: send server/discover, which every modern server has.

    When the caller pings
    Then the call succeeds
    And the client has sent exactly: server/discover, server/discover
