@extension:io.modelcontextprotocol/tasks
Feature: Tasks extension: negotiation

  @rule:ext-tasks-declared @must @passive @since:2026-07-28 @spec:tasks#capability-negotiation
  Scenario: A server that makes tasks declares the extension
    Why: a result type counts only if its extension is advertised. Clients that go by "server/discover" refuse the task.
    Fix: put "io.modelcontextprotocol/tasks": {} under capabilities.extensions.

    Then every task handle comes from a server that declares the Tasks extension

  @rule:ext-tasks-on-request @must @passive @since:2026-07-28 @spec:tasks#capability-negotiation
  Scenario: Only a request that declares the extension gets a task
    Why: any other client will never poll, so the result is lost.
    Fix: read clientCapabilities from the _meta of each request, and remember none. Without the extension, run the tool at once or answer -32021.
    In short: answers with a task to a client that takes none

    Then every task handle goes to a client that declares the Tasks extension

  @rule:ext-tasks-not-in-handshake @must @passive @until:2025-11-25 @spec:sep-2663#backward-compatibility
  Scenario: The extension does nothing in the revisions with a handshake
    Why: their results have no resultType, so the client takes the task for a tool result without content.
    Fix: before 2026-07-28, go on as if the client had not declared the extension.

    Then no result of "tools/call" has "$.result.resultType" that is "task"

  @rule:ext-tasks-required @must @since:2026-07-28 @spec:tasks#capability-negotiation
  Scenario: A tool that needs a task says so with error -32021
    Why: only that error tells a host what it lacks. An isError result goes to the model, which can do nothing about it.
    Fix: run the tool without a task, or answer -32021 with the extension under data.requiredCapabilities.extensions.
    In short: refuses a client without tasks, and not with error -32021 and the extension

    When the client sends the call of each tool that answers with a task declaring {"roots": {}, "sampling": {"tools": {}}, "elicitation": {"form": {}, "url": {}}}
    Then each reply is the error -32021, or is a success, or asks for input, or may be the tool's own refusal
    And each reply has "$.error.data.requiredCapabilities.extensions['io.modelcontextprotocol/tasks']", or is not the error -32021

  @rule:ext-tasks-methods-gated @must @since:2026-07-28 @spec:tasks#protocol-errors
  Scenario Outline: The task methods need the extension
    Why: the client learns from -32021 that it has to declare the extension in every request.
    Fix: check the request's clientCapabilities first, and answer -32021 if the extension is not among them.

    Given the client sends "<method>" with the invalid params {"taskId": "mcp-conform-unknown"<more>}
    And the reply is not the error -32601, or else skip with "the server lacks the method"
    When the client sends "<method>" with the invalid params {"taskId": "mcp-conform-unknown"<more>} declaring {}
    Then the reply is the error -32021 or -32602
    Given a task from each tool that answers with one
    When the client sends "<method>" for each started task with the invalid params {"taskId": "${task.taskId}"<more>} declaring {}
    Then each reply is the error -32021

    Examples:
      | method       | more                   |
      | tasks/get    |                        |
      | tasks/update | , "inputResponses": {} |
      | tasks/cancel |                        |

  @rule:ext-tasks-listen-gated @must @since:2026-07-28 @spec:tasks#task-status-notifications
  Scenario: A subscription to tasks needs the extension
    Why: the client would wait for notifications that it has no handler for.
    Fix: answer -32021 when notifications.taskIds is set and the request does not declare the extension.

    Given a task from each tool that answers with one
    Then a subscription to the started tasks gets the error -32021 if it declares no capability

  @rule:ext-tasks-only-tool-calls @must @since:2026-07-28 @spec:tasks#polymorphic-results
  Scenario: Only a tool call gets a task
    Why: clients take a task in answer to any other request for an invalid response.
    Fix: answer the other methods with their own results.

    When the client sends a request of each method that has worked
    Then no reply has "$.result.resultType" that is "task"

  @rule:ext-tasks-old-opt-in-ignored @must @since:2026-07-28 @spec:sep-2663#backward-compatibility
  Scenario: The opt-in of 2025-11-25 is ignored
    Why: a client that still sends it cannot follow a task of the extension.
    Fix: make a task only for the extension, and treat the "task" param and the "tasks" capability as unknown members.

    Given the client sends the call of each tool that answers with a task declaring {}
    And no reply comes by way of a task, or else skip with "any client gets a task"
    When the client sends the call of each tool that answers with a task with the param "task" set to {"ttl": 60000} declaring {"tasks": {"requests": {"tools": {"call": {}}}}}
    Then no reply comes by way of a task
    When the client sends a call to a working tool without task support with the param "task" set to {"ttl": 60000} declaring {}
    Then the reply is a result

  @rule:ext-tasks-old-surface-gone @must @since:2026-07-28 @spec:sep-2663#backward-compatibility
  Scenario: The capability and the method of 2025-11-25 are gone
    Why: a client that sees them takes the server for one with the old tasks, whose results have other shapes.
    Fix: in 2026-07-28, leave "tasks" out of the capabilities, and answer "tasks/result" with -32601.

    When the client sends "server/discover"
    Then the reply has no "$.result.capabilities.tasks"
    When the client sends "tasks/result" with the invalid params {"taskId": "mcp-conform-unknown"}
    # A server may want an Mcp-Name for all of "tasks/", before it looks the method up.
    Then the reply is the error -32601 or -32020
