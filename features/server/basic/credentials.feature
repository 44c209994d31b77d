@http @sse @passive
Feature: Credentials in messages

  @rule:log-hides-credentials @must @spec:server/utilities/logging#security
  Scenario: No log message holds the client's credentials
    Why: hosts show log messages and write them to files, where anyone who reads one can act as the user.
    Fix: take the Authorization header and any keys out of a request before you log it.

    Given the run has sent credentials
    Then no "notifications/message" message contains the run's credentials

  @rule:credentials-not-echoed @advice @spec:server/tools#security-considerations
  Scenario: No other message holds the client's credentials
    Why: only log messages have a sentence against it, but results and errors reach the model, its provider and the chat's history.
    Fix: keep request headers out of results and error messages.

    Given the run has sent credentials
    Then no message contains the run's credentials, unless it has "$.method" that is "notifications/message"
