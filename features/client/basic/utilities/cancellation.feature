@spec:basic/utilities/cancellation#cancellation-flow @spec:2026-07-28/basic/patterns/cancellation#transport-specific-cancellation
Feature: Cancellation

  @rule:client-cancels-own @must @passive @spec:basic/utilities/cancellation#behavior-requirements @spec:2026-07-28/basic/patterns/cancellation#behavior-requirements
  Scenario: A cancellation names a request of the client
    Why: any other id cancels nothing, or the wrong thing.
    Fix: send the request's id as it was, be that a string or a number, and never cancel initialize.

    Then each cancellation names an earlier request, other than initialize

  @rule:client-cancel-notifies @should @until:2025-11-25
  Scenario: A cancelled call is cancelled at the server
    Why: the server goes on working, even if the connection closes.
    Fix: send notifications/cancelled with the request's id.

    Given on "tools/call" the server never answers
    When the caller calls the tool "motto", and cancels while the server works
    Then the call fails as "cancelled"
    And the server sees "tools/call" cancelled
    And the client has sent "notifications/cancelled" once

  @rule:client-cancel-modern-stdio @must @since:2026-07-28 @stdio
  Scenario: On modern stdio a notification cancels
    Why: all requests share one stream, which cannot be closed for one of them.
    Fix: send notifications/cancelled with the request's id.

    Given on "tools/call" the server never answers
    When the caller calls the tool "motto", and cancels while the server works
    Then the call fails as "cancelled"
    And the server sees "tools/call" cancelled

  @rule:client-cancel-modern-http @advice @since:2026-07-28 @http
  Scenario: On modern HTTP closing the reply cancels
    Why: a notification could reach another instance of the server, which does not know the id.
    Fix: close the response, and send nothing.

    Given on "tools/call" the server never answers
    When the caller calls the tool "motto", and cancels while the server works
    Then the call fails as "cancelled"
    And the server sees "tools/call" cancelled
    And the client has not sent "notifications/cancelled"

  @rule:client-timeout-cancels @should @since:2025-03-26 @spec:basic/lifecycle#timeouts @spec:2026-07-28/basic/patterns/cancellation#timeouts
  Scenario: A call that times out is cancelled, and not sent again
    Why: the tool may have done its work already.
    Fix: treat a deadline as a cancellation, and return ErrTimeout.

    Given on "tools/call" the server never answers
    When the caller calls the tool "motto", and its deadline passes while the server works
    Then the call fails as "timeout"
    And the server sees "tools/call" cancelled
    When the caller pings
    Then the call succeeds
    And the client has sent "tools/call" once
