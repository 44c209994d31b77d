@since:2025-03-26 @until:2025-03-26 @spec:2025-03-26/basic/index#batching
Feature: Batches

  @rule:batch-forms-accepted @must
  Scenario Outline: A batch may hold any mix of requests and notifications
    Why: a client batches whatever it has to send, and one member must not cost the others their responses.
    Fix: handle each member as if it had come alone, and answer with the responses of those that have an id.
    No option in go.
    In short: does not answer every kind of batch

    Given the server answers a batch of two harmless requests
    And a disposable connection
    When these messages have each been sent alone, and are then sent in one batch: <members>
    Then the batch is not refused, each request in it gets a result or an error as it does alone, and the server goes on answering

    Examples:
      | case               | members                                  |
      | one                | request                                  |
      | mixed-methods      | request, lists, request with a string id |
      | notification-first | notification, request                    |
      | notification-last  | request, notification                    |
      | notifications-only | notification, notification               |
      | one-failing        | request, unknown method, request         |
