Feature: Change notifications

  @rule:list-change-announced @should @spec:server/tools#list-changed-notification
  Scenario: A server that declares listChanged announces a change
    Why: a client that sees the capability does not poll, and goes on showing the old list.
    Fix: send notifications/tools/list_changed, or that of prompts or resources, to every client that listens.

    Given the config names a tool as "roles.changesList"
    And the server declares some "listChanged", or "resources.subscribe"
    And a new client that listens for changes has read each list
    When the client calls the tool of "roles.changesList"
    Then each list that has changed is announced within half of the timeout, if the server declares listChanged for it

  @rule:resource-update-announced @advice @spec:server/resources#subscriptions
  Scenario: A subscriber hears of a change to its resource
    Why: the text describes this without a MUST or a SHOULD. A client that has subscribed does not read the resource again.
    Fix: keep each client's subscriptions, and send notifications/resources/updated with the URI when it changes.

    Given the server declares "resources.subscribe"
    And the config names a tool as "roles.changesResource"
    And a new client has subscribed to the resource of "roles.changedResource"
    When the client calls the tool of "roles.changesResource"
    Then an update of that resource, or of a part of it, is announced within half of the timeout
