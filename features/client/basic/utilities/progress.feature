@spec:basic/utilities/progress#progress-flow @spec:2026-07-28/basic/patterns/progress#progress-flow
Feature: Progress

  @rule:client-progress-token-unique @must @passive
  Scenario: Requests in flight have progress tokens of their own
    Why: the progress of one would be shown as that of another.
    Fix: use the request's id as its token.

    Then no two requests in flight have the same progress token

  @rule:client-progress-in-order @advice
  Scenario: All progress arrives in order, ahead of the result
    Why: a progress bar would otherwise move back, or move after its call has ended.
    Fix: deliver a call's progress before that call returns.

    Given the host listens for progress
    And on "tools/call" the server reports progress 1
    And then it reports progress 2
    And then it reports progress 3
    When the caller calls the tool "motto"
    Then the host had heard, when the call returned: progress 1, progress 2, progress 3

  @rule:client-progress-foreign-token @advice
  Scenario: Progress with a token that no call has is dropped
    Why: it would be shown as the progress of another call.
    Fix: route progress by its token.

    Given the host listens for progress
    And on "tools/call" the server notifies "notifications/progress" with {"progressToken": "nobody's", "progress": 99}
    And then it reports progress 1
    When the caller calls the tool "motto"
    Then the host had heard, when the call returned: progress 1
