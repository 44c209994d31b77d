@spec:server/resources#listing-resources
Feature: Resources

  @rule:resources-list-answered @must @since:2026-07-28 @spec:server/resources#capabilities
  Scenario: A server that declares resources lists them, on every page
    Why: hosts ask for the list as soon as they see the capability, and show the server as broken when that fails.
    Fix: answer "resources/list" and each cursor that it hands out, with an empty list if need be, or do not declare "resources".

    Given the server declares "resources"
    When the client reads every page of "resources/list"
    Then every page is a result

  @rule:resources-list-offered @advice @until:2025-11-25 @spec:server/resources#capabilities
  Scenario: A server that declares resources answers "resources/list"
    Why: this became a MUST only in 2026-07-28, but hosts ask for the list as soon as they see the capability.
    Fix: answer "resources/list", with an empty list if need be, or do not declare "resources".

    Given the server declares "resources"
    When the client reads every page of "resources/list"
    Then every page is a result

  @rule:resources-list-shape @must @passive
  Scenario: The list of resources is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each resource a uri and a name. Leave optional fields out instead of sending null.

    Then every result of "resources/list" has the shape that the revision defines

  @rule:templates-list-answered @advice @spec:server/resources#resource-templates
  Scenario: A server that declares resources lists its templates
    Why: no sentence demands it, but templates have no capability of their own, so a host that
    wants them has to ask every server that declares resources.
    Fix: answer "resources/templates/list", with an empty list if you have none.

    Given the server declares "resources"
    When the client reads every page of "resources/templates/list"
    Then every page is a result

  @rule:templates-list-shape @must @passive @spec:server/resources#resource-templates
  Scenario: The list of resource templates is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each template a uriTemplate and a name. Leave optional fields out instead of sending null.

    Then every result of "resources/templates/list" has the shape that the revision defines

  @rule:resource-readable @advice @spec:server/resources#reading-resources
  Scenario: A listed resource can be read
    Why: no sentence demands it, but hosts offer every listed resource to the user.
    Fix: answer "resources/read" for each URI exactly as you list it, and list none that you cannot read.
    In short: is listed, but cannot be read

    When the client reads the listed resources
    Then each reply is a result, or is the error -32021 or -32042

  @rule:resource-contents-shape @must @passive @spec:server/resources#resource-contents
  Scenario: Resource contents are well formed
    Why: clients validate the result, and the user gets an error instead of the resource.
    Fix: send "contents" as an array. Give each item a uri, and either text or a blob.

    Then every result of "resources/read" has the shape that the revision defines

  @rule:resource-contents-uri @advice @spec:server/resources#reading-resources
  Scenario: The contents are those of the resource that was asked for
    Why: no sentence demands it, but a host that picks the item by the uri it asked for finds nothing to show.
    Fix: copy the requested URI into the item. For a folder, use URIs below it.

    When the client reads the listed resources
    Then each reply with contents has some at the URI that was asked for, or below it

  @rule:resource-unknown-error @should @until:2025-11-25 @spec:server/resources#error-handling
  Scenario Outline: An unknown resource gets error -32002
    Why: the code is how a host tells a missing resource from a failing server.
    Fix: answer -32002 in this revision. From 2026-07-28 the code is -32602.
    Fix in go: run with MCPGODEBUG=customresnotfounderrcode=1, though 2026-07-28 wants the default.
    No option in typescript-1, typescript-2, python.
    In short: does not answer an unknown resource with error -32002

    Given the server declares "resources"
    When the client reads a resource that nothing listed matches, <where>
    Then the reply is the error -32002, unless it is the error -32601

    Examples:
      | case       | where                  |
      | own-scheme | in a scheme of its own |
      | neighbour  | beside a listed one    |

  @rule:resource-unknown-invalid-params @must @since:2026-07-28 @spec:server/resources#error-handling
  Scenario Outline: An unknown resource gets error -32602
    Why: empty contents could mean an empty resource, and the old code -32002 is retired.
    Fix: answer -32602 in this revision.
    In short: does not answer an unknown resource with error -32602

    Given the server declares "resources"
    When the client reads a resource that nothing listed matches, <where>
    Then the reply is the error -32602, unless it is the error -32601

    Examples:
      | case       | where                  |
      | own-scheme | in a scheme of its own |
      | neighbour  | beside a listed one    |

  @rule:resource-subscribe-offered @advice @until:2025-11-25 @spec:server/resources#subscriptions
  Scenario: A server that declares subscriptions takes and ends them
    Why: no sentence demands it, but a host that sees the capability counts on updates, and otherwise shows stale contents.
    Fix: answer "resources/subscribe" and "resources/unsubscribe", or do not declare "subscribe".

    Given the server declares "resources.subscribe"
    When the client subscribes to the first listed resource, and unsubscribes
    Then no reply is the error -32601

  @rule:resource-update-subscribed @advice @passive @until:2025-11-25 @spec:server/resources#subscriptions
  Scenario: Updates go only to a client that subscribed
    Why: the schema asks for this without a SHOULD. Hosts read the resource again at each update.
    Fix: keep the subscriptions of each session, and notify only those.

    Then no "notifications/resources/updated" goes to a session without a subscription
