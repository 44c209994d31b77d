@until:2025-11-25 @spec:basic/utilities/ping#behavior-requirements
Feature: Ping

  @rule:ping-answered @must
  Scenario: A ping gets an empty result
    Why: clients ping to check the connection, and drop a server that fails the check.
    Fix: answer "ping" with the result {}. It needs no capability.

    When the client sends "ping"
    Then the reply is an empty result

  @rule:ping-during-call @advice @until:2025-11-25
  Scenario: A slow call does not hold up a ping
    Why: a server may take requests in turn, but a client that keeps its connection alive takes the silence for a dead server, and drops the call.
    Fix: run tools off the loop that reads requests.
    Fix in python: make the tool async, and run what blocks with anyio.to_thread.run_sync.
    In short: holds up a ping for over a second

    Given the server answers "ping"
    Then a ping is answered within 1000 ms while a slow tool is at work
