@stdio @spec:basic/transports#stdio @spec:2026-07-28/basic/transports/stdio
Feature: stdio

  @rule:client-stdout-ends @advice
  Scenario: The end of stdout ends the calls that wait on it
    Why: a server that has crashed will not answer.
    Fix: fail every call in flight with ErrClosed.

    Given on "tools/call" the server breaks the connection
    When the caller calls the tool "motto"
    Then the call fails as "closed"
    And the client is not ready

  @rule:client-stdout-junk @advice @driven
  Scenario: A stray line on stdout is passed over
    Why: a forgotten print is the most common fault of servers.
    Fix: skip a line that is no message.

    Given on "tools/list" the server writes 'Connecting to the database...\r\n'
    And then it lists the tool "hidden"
    When the client goes through its routine
    Then the client has called "hidden"
