@spec:server/tools#calling-tools
Feature: The routine
  A rule tagged "driven" runs a program, which always does the same: connect, list the tools, call each with {}, close.
  The server has the tools alpha, beta and gamma. One tagged "passive" reads any client's traffic.
  The others look inside the caller, so they judge only mcpclient.

  @rule:client-routine @must @driven
  Scenario: The client gets through its routine with a correct server
    Why: every other scenario is this one with a twist, and proves nothing until this one works.
    Fix: see the other findings first. Then list every tool, call each with {}, close, and exit with status 0.

    When the client first meets a plain server
    Then the client has called each tool that it was sent
    And the client has ended by itself, with status 0
