@spec:server/resources#subscriptions @spec:2026-07-28/basic/patterns/subscriptions
Feature: Subscriptions

  @rule:client-resource-updates @advice
  Scenario: Updates of a subscribed resource reach the host, and no others
    Why: the host's copy goes stale without them.
    Fix: subscribe in the way of the era, and pass each update to Options.OnResourceUpdated.

    Given the host listens for resource updates
    And on "tools/call" the server updates the resource "fake://docs/settings"
    And then it updates the resource "fake://docs/readme"
    When the caller subscribes to "fake://docs/readme"
    And the caller calls the tool "motto"
    Then the host hears: fake://docs/readme updated

  @rule:client-unsubscribe @advice @until:2025-11-25
  Scenario: A legacy subscription begins and ends with a request
    Why: the session holds the subscription until it is told otherwise.
    Fix: send resources/subscribe and resources/unsubscribe.

    When the caller subscribes to "fake://docs/readme"
    And the caller unsubscribes from "fake://docs/readme"
    Then the last "resources/subscribe" has the params {"uri": "fake://docs/readme"}
    And the last "resources/unsubscribe" has the params {"uri": "fake://docs/readme"}

  @rule:client-listen-cancelled @advice @since:2026-07-28
  Scenario: A modern subscription is a request that stays open until it is cancelled
    Why: this revision has no resources/subscribe.
    Fix: send subscriptions/listen for the URI, and cancel it to unsubscribe.

    When the caller subscribes to "fake://docs/readme"
    And the caller unsubscribes from "fake://docs/readme"
    Then the last "subscriptions/listen" has the params {"notifications": {"resourceSubscriptions": ["fake://docs/readme"]}}
    And the server sees "subscriptions/listen" cancelled

  @rule:client-list-changes @advice @spec:server/tools#list-changed-notification
  Scenario: Changes of the lists reach the host in order
    Why: a host lists again only when it is told to.
    Fix: listen for the changes that have a handler, from Initialize on.

    Given the host listens for list changes
    And on "tools/call" the server adds the tool "new"
    And then it removes "greet"
    And then it removes "fake://docs/readme"
    When the caller calls the tool "motto"
    Then the host hears: tools changed, prompts changed, resources changed
