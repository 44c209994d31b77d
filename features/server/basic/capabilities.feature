@spec:basic/lifecycle#operation
Feature: Capabilities

  @rule:capability-declared @must @spec:server/tools#capabilities
  Scenario Outline: What the server offers, it declares
    Why: clients do not ask for what is not declared, so your users never see it.
    Fix: add the capability to those that you declare.
    In short: offers what it does not declare
    Breaks cursor: https://github.com/SetsunaYukiOvO/x64dbg-mcp/issues/2 (2026-03-06)

    Given the server does not declare "<capability>"
    When the client sends "<method>"
    Then the reply lists nothing

    Examples:
      | capability | method         |
      | tools      | tools/list     |
      | prompts    | prompts/list   |
      | resources  | resources/list |

  @rule:capabilities-respected @must @passive @since:2025-06-18 @until:2025-11-25
  Scenario: The server uses only what was negotiated
    Why: a client has no handler for a request that it did not offer to take, or for a notification that you did not announce.
    Fix: check the client's capabilities before you send a request, and declare listChanged or subscribe before you notify.

    Then each of these messages comes only if its capability is declared:
      | method                               | with       | declared by | capability            |
      | notifications/tools/list_changed     |            | server      | tools.listChanged     |
      | notifications/prompts/list_changed   |            | server      | prompts.listChanged   |
      | notifications/resources/list_changed |            | server      | resources.listChanged |
      | notifications/resources/updated      |            | server      | resources.subscribe   |
      | roots/list                           |            | client      | roots                 |
      | sampling/createMessage               |            | client      | sampling              |
      | sampling/createMessage               | tools      | client      | sampling.tools        |
      | sampling/createMessage               | toolChoice | client      | sampling.tools        |
      | elicitation/create                   |            | client      | elicitation           |
      | elicitation/create                   | mode=url   | client      | elicitation.url       |
      | elicitation/create                   | mode!=url  | client      | elicitation.form      |

  @rule:capabilities-respected-early @should @passive @until:2025-03-26
  Scenario: The server keeps to what was negotiated
    Why: a client has no handler for a request that it did not offer to take, or for a notification that you did not announce.
    Fix: check the client's capabilities before you send a request, and declare listChanged or subscribe before you notify.

    Then each of these messages comes only if its capability is declared:
      | method                               | with       | declared by | capability            |
      | notifications/tools/list_changed     |            | server      | tools.listChanged     |
      | notifications/prompts/list_changed   |            | server      | prompts.listChanged   |
      | notifications/resources/list_changed |            | server      | resources.listChanged |
      | notifications/resources/updated      |            | server      | resources.subscribe   |
      | roots/list                           |            | client      | roots                 |
      | sampling/createMessage               |            | client      | sampling              |
      | sampling/createMessage               | tools      | client      | sampling.tools        |
      | sampling/createMessage               | toolChoice | client      | sampling.tools        |
      | elicitation/create                   |            | client      | elicitation           |
      | elicitation/create                   | mode=url   | client      | elicitation.url       |
