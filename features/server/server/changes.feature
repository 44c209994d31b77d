Feature: Change notifications

  @rule:list-change-announced @should @spec:server/tools#list-changed-notification
  Scenario: A server that declares listChanged announces a change
    Why: a client that sees the capability does not poll, and goes on showing the old list.
    Fix: send notifications/tools/list_changed, or that of prompts or resources, to every client that listens.

    Given the config names a tool as "roles.changesList"
    And a client that listens for changes has read each list
    When the client calls the tool of "roles.changesList"
    Then each list that has changed is announced, if the server declares listChanged for it

  @rule:resource-update-announced @advice @spec:server/resources#subscriptions
  Scenario: A subscriber hears of a change to its resource
    Why: the text describes this without a MUST or a SHOULD. A client that has subscribed does not read the resource again.
    Fix: keep each client's subscriptions, and send notifications/resources/updated with the URI when it changes.

    Given the server declares "resources.subscribe"
    And the config names a tool as "roles.changesResource"
    And a client has subscribed to the resource that the config names as "roles.changedResource"
    When the client calls the tool of "roles.changesResource"
    Then the client gets "notifications/resources/updated" for that resource
