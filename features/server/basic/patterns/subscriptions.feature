@since:2026-07-28 @spec:basic/patterns/subscriptions#acknowledgment
Feature: Subscriptions

  @rule:listen-acknowledged @must
  Scenario Outline: A subscription is acknowledged first
    Why: the client waits for the acknowledgment before it trusts its cache.
    Fix: send notifications/subscriptions/acknowledged at once, with the request's id as io.modelcontextprotocol/subscriptionId in _meta.

    Given the server declares some "listChanged", or "resources.subscribe"
    When the client listens to each list and to a resource, with the id <id>
    Then the first message of the subscription is its acknowledgment, with the subscription id <id>

    Examples:
      | case   | id         |
      | number | 700001     |
      | string | "listen-1" |

  @rule:listen-filter-respected @must @passive @spec:basic/patterns/subscriptions#opening-a-stream
  Scenario: A subscription gets only what it asked for
    Why: a client that did not ask for a kind of notification has no handler for it.
    Fix: keep each subscription's filter, acknowledge a subset of it, and check it before you send.

    Then every acknowledgment and every change notification is within the filter of its subscription

  @rule:listen-notifications-tagged @must @passive @spec:basic/patterns/subscriptions#receiving-notifications
  Scenario: Change notifications belong to a subscription
    Why: on stdio all subscriptions share one channel, and the id is the only way to tell them apart.
    Fix: send change notifications only to a subscriptions/listen request, with its id as io.modelcontextprotocol/subscriptionId in _meta.

    Then every change notification carries the id of a subscription, and on HTTP travels on its stream

  @rule:listen-ends-gracefully @should @passive @http @spec:basic/patterns/subscriptions#graceful-closure
  Scenario: A subscription that the server ends gets a result
    Why: a stream that just closes looks like a broken connection, and the client listens again at once.
    Fix: answer the subscriptions/listen request before you close its stream.

    Then every subscription whose stream the server closes has had its response

  @rule:listen-cancel-stops @must @passive @stdio @spec:basic/transports/stdio#cancellation
  Scenario: A cancelled subscription gets nothing more
    Why: the client has forgotten the id, and a process that keeps every subscription grows without end.
    Fix: drop the subscription when notifications/cancelled names its id.

    Then no change notification has the id of a subscription that was cancelled two round trips before
