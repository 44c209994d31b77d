@spec:server/utilities/logging#log-message-notifications
Feature: Logging

  @rule:client-log-messages @advice
  Scenario: Log messages from the chosen level up reach the host in order
    Why: they are often the only account of why a tool failed.
    Fix: tell the server the level, and pass each message to Options.OnLog.

    Given the host listens for log messages
    And on "tools/call" the server logs "Starting" at the level "debug"
    And then it logs "Disk is slow" at the level "warning"
    And then it logs "Disk is full" at the level "error"
    When the caller sets the log level "warning"
    And the caller calls the tool "motto"
    Then the host hears: warning "Disk is slow", error "Disk is full"

  @rule:client-log-level-per-request @advice @since:2026-07-28 @spec:server/utilities/logging#per-request-log-level
  Scenario: A modern log level goes with each request
    Why: this revision has no logging/setLevel, and no session to hold a level.
    Fix: put the level in the _meta of every later request.

    When the caller sets the log level "warning"
    And the caller calls the tool "motto"
    Then the last "tools/call" has the params {"_meta": {"io.modelcontextprotocol/logLevel": "warning"}}
    And the client has not sent "logging/setLevel"
