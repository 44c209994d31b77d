@until:2025-11-25 @spec:basic/utilities/ping#behavior-requirements
Feature: Ping

  @rule:ping-answered @must
  Scenario: A ping gets an empty result
    Why: clients ping to check the connection, and drop a server that fails the check.
    Fix: answer "ping" with the result {}. It needs no capability.

    When the client sends "ping"
    Then the reply is an empty result
