@since:2025-11-25 @until:2025-11-25
Feature: Tasks

  @rule:task-accepted @advice @spec:basic/utilities/tasks#tool-level-negotiation
  Scenario: A tool that is listed with task support takes a task
    Why: no sentence demands it, but hosts choose how to call a tool by its execution.taskSupport alone.
    Fix: give the tool a task handler, or take "execution" out of its entry.

    When the client sends a call to each tool whose taskSupport is "optional" or "required", with the param "task" set to {"ttl": 300000}
    Then no reply is the error -32601

  @rule:task-created @must @spec:basic/utilities/tasks#result-retrieval
  Scenario: A call that is accepted as a task is answered with the task
    Why: the client reads the task's id from this result, and fails on the tool's own.
    Fix: answer with {"task": {...}}, and keep the tool's result for "tasks/result".

    When the client sends a call to each tool whose taskSupport is "optional" or "required", with the param "task" set to {"ttl": 300000}
    Then each reply that is a success has "$.result.task"

  @rule:task-only-on-request @must @passive @spec:basic/utilities/tasks#tool-level-negotiation
  Scenario: A plain request is not answered with a task
    Why: it is the client that chooses a task. One that has not will never poll, so the result is lost.
    Fix: create a task only for a request with the "task" param. If the tool needs one, list it as "required" and answer -32601.

    Then every result has no "$.result.task.taskId", or answers a request that has "$.params.task"

  @rule:task-request-declared @should @passive @spec:basic/utilities/tasks#capability-negotiation
  Scenario: The server asks for a task only from a client that offers them
    Why: any other client ignores the param, and answers with a result where you expect a task.
    Fix: leave "task" out of a request unless the client declares that request under tasks.requests.

    Then each of these messages comes only if its capability is declared:
      | method                 | with | declared by | capability                            |
      | sampling/createMessage | task | client      | tasks.requests.sampling.createMessage |
      | elicitation/create     | task | client      | tasks.requests.elicitation.create     |

  @rule:task-starts-working @must @spec:basic/utilities/tasks#task-status-lifecycle
  Scenario: A task begins as "working"
    Why: a client that is told another status does not poll, or waits for a question that never comes.
    Fix: create the task as "working", and set lastUpdatedAt when you change that.

    When the client sends a call to each tool whose taskSupport is "optional" or "required", with the param "task" set to {"ttl": 300000}
    Then each reply that has "$.result.task.status" has "$.result.task.status" that is "working", or has "$.result[?@.lastUpdatedAt != @.createdAt]"

  @rule:task-id-unique @must @spec:basic/utilities/tasks#task-id-requirements
  Scenario: Every task has an id of its own
    Why: with a shared id, one call gets the result of another, or cancels it.
    Fix: draw a random id for each task.

    Given two new tasks of each tool that supports them
    Then every pair of task ids differs in 1 or more characters

  @rule:task-id-unguessable @advice @spec:basic/utilities/tasks#task-isolation-and-access-control
  Scenario: Task ids cannot be guessed
    Why: whoever guesses an id can read that task's result. This is a MUST only for a server that cannot
    bind tasks to their requestor, which does not show from outside, so it is advice here.
    Fix: take ids from a secure random source, such as a version 4 UUID.

    Given two new tasks of each tool that supports them
    Then every pair of task ids that differs in 1 or more characters differs in 8 or more characters

  @rule:task-shape @must @passive @spec:basic/utilities/tasks#ttl-and-resource-management
  Scenario Outline: The results of the task methods are well formed
    Why: clients validate them, and give the task up when one is refused.
    Fix: give every task a taskId, status, createdAt, lastUpdatedAt and ttl, which is null for no limit.
    Answer "tasks/result" with a tool result.

    Then every result of "<method>" has the shape that the revision defines

    Examples:
      | method       |
      | tasks/get    |
      | tasks/result |
      | tasks/list   |
      | tasks/cancel |

  @rule:task-retrievable @must @spec:basic/utilities/tasks#associating-task-related-messages
  Scenario: A task is found by its taskId
    Why: polling is the only sure way for a client to learn that a task has ended.
    Fix: store the task before you answer the call, and look it up by params.taskId, never by _meta.
    Fix in typescript-1: the response is routed by _meta, and lost when that names no task.

    Given a new task of each tool that supports them
    When the client sends "tasks/get" for each task with the params {"taskId": "${task.taskId}"}
    Then each reply is the task that was asked for, unless it refuses an expired task
    When the client sends "tasks/get" for each task with the invalid params:
      """
      {"taskId": "${task.taskId}", "_meta": {"io.modelcontextprotocol/related-task": {"taskId": "mcp-conform-unknown"}}}
      """
    Then each reply is the task that was asked for, unless it refuses an expired task

  @rule:task-status-final @must @passive @spec:basic/utilities/tasks#task-status-lifecycle
  Scenario: A task that has ended keeps its status
    Why: clients stop polling at "completed", "failed" or "cancelled", and act on what they saw.
    Fix: refuse any update of a task that has ended, also when cancelled work runs to its end.

    Then no task has another status after "completed", "failed" or "cancelled"

  @rule:task-result-waits @must @spec:basic/utilities/tasks#result-retrieval
  Scenario: "tasks/result" waits for the task to end
    Why: the client takes whatever comes as the outcome of the call.
    Fix: hold the response until the task is completed, failed or cancelled.

    When the client starts a task of each tool that supports them, sends "tasks/result" at once, and after the answer "tasks/get"
    Then no task has "$.status" that is "working" or "input_required"

  @rule:task-result-final @must @spec:basic/utilities/tasks#result-retrieval
  Scenario: "tasks/result" gives the outcome of the call
    Why: it is the only way to the tool's result, and a client asks again after a broken connection.
    Fix: keep the result or the error until the ttl has passed, and return it unchanged.

    Given a finished task of each tool that supports them
    When the client sends "tasks/result" for each task with the params {"taskId": "${task.taskId}"}
    Then each "completed" task that has not expired gives a result, and any success fits the outputSchema of its tool
    And each task that is neither "cancelled" nor expired gives the same result or error code as the first time, apart from _meta

  @rule:task-failure-reported @should @spec:basic/utilities/tasks#task-execution-errors
  Scenario: A task whose call failed says so
    Why: hosts show the status and its message to the user without fetching the result.
    Fix: move the task to "failed" when the result has isError, and say why in statusMessage.

    Given a finished task of each tool that supports them
    Then each task has "$.status" that is "failed" or "cancelled", or is not a tool error
    And each task where "$.status" is "failed" has "$.statusMessage" that matches "(?s)."

  @rule:task-metadata @must @passive @spec:basic/utilities/tasks#associating-task-related-messages
  Scenario: Messages that belong to a task name it
    Why: nothing else tells the client which task a result, a question or progress is about.
    Fix: set _meta["io.modelcontextprotocol/related-task"] to {"taskId": ...} in each of them.

    Then every "tasks/result" result, and all progress, elicitation and sampling of a task, has that task's id in its related-task metadata

  @rule:task-metadata-redundant @should @passive @spec:basic/utilities/tasks#associating-task-related-messages
  Scenario: Messages that hold a task do not name it again
    Why: clients route a message with this metadata to the call that made the task.
    Fix: leave the related-task key out of these messages.

    Then no task status notification, or result of "tasks/get", "tasks/list" or "tasks/cancel" has "$['params','result']._meta['io.modelcontextprotocol/related-task']"

  @rule:task-listed @must @spec:basic/utilities/tasks#task-listing
  Scenario: Every task that can be retrieved is listed
    Why: a host that has lost an id finds its task again only in the list.
    Fix: list from the store that "tasks/get" reads, and send nextCursor while tasks remain.

    Given the server declares "tasks.list"
    And two new tasks of each tool that supports them
    Then the pages of "tasks/list" hold each task that "tasks/get" finds both before and after

  @rule:task-cancelled @must @spec:basic/utilities/tasks#task-cancellation
  Scenario: A task is "cancelled" by the time "tasks/cancel" is answered
    Why: the user is told that the work has stopped.
    Fix: set the status before you respond, even if the work takes longer to stop.

    Given the server declares "tasks.cancel"
    And a new task of each tool that supports them
    When the client sends "tasks/cancel" for each task with the params {"taskId": "${task.taskId}"}
    Then each task that had not ended is "cancelled" in the reply, and in "tasks/get" unless it is gone

  @rule:task-cancel-finished @must @spec:basic/utilities/tasks#task-cancellation
  Scenario: A finished task cannot be cancelled
    Why: only the error tells the client that the work was done after all.
    Fix: answer -32602 when the task is completed, failed or cancelled.

    Given the server declares "tasks.cancel"
    And a finished task of each tool that supports them
    When the client sends "tasks/cancel" for each task with the params {"taskId": "${task.taskId}"}
    Then each reply is the error -32602

  @rule:task-unknown-refused @must @spec:basic/utilities/tasks#protocol-errors
  Scenario Outline: An unknown task id or cursor gets error -32602
    Why: this code tells a client that the task is gone. After another it keeps polling.
    Fix: answer -32602 when your store lacks the id, or did not issue the cursor.

    Given the server declares "<capability>"
    When the client sends "<method>" with the params <params>
    Then the reply is the error -32602

    Examples:
      | case   | capability                | method       | params                                    |
      | get    | tasks.requests.tools.call | tasks/get    | {"taskId": "mcp-conform-unknown"}         |
      | result | tasks.requests.tools.call | tasks/result | {"taskId": "mcp-conform-unknown"}         |
      | cancel | tasks.cancel              | tasks/cancel | {"taskId": "mcp-conform-unknown"}         |
      | list   | tasks.list                | tasks/list   | {"cursor": "not a cursor of this server"} |

  @rule:task-required @must @spec:basic/utilities/tasks#tool-level-negotiation
  Scenario: A tool that requires a task refuses a plain call
    Why: the error tells the client to call again as a task. An isError result goes to the model, which cannot.
    Fix: answer with the JSON-RPC error -32601. A server that takes no plain call at all may use -32600.

    When the client sends a call to each tool whose taskSupport is "required"
    Then each reply is the error -32601 or -32600

  @rule:task-forbidden @should @spec:basic/utilities/tasks#tool-level-negotiation
  Scenario: A tool without task support refuses a task
    Why: otherwise the tool runs, and the client throws its result away because it is no task.
    Fix: answer -32601 before you run a tool whose execution.taskSupport is missing or "forbidden".
    In short: does not refuse a task for a tool that takes none with error -32601

    Given the server declares "tasks.requests.tools.call"
    When the client sends a call to a working tool without task support, with the param "task" set to {"ttl": 300000}
    Then the reply is the error -32601

  @rule:task-param-ignored @advice @spec:basic/utilities/tasks#task-support-and-handling
  Scenario: A server without tasks ignores the "task" param
    Why: a gateway that passes the param on gets an error for a call that would have worked. This is a MUST,
    downgraded because a correct client never sends the param to such a server.
    Fix: run the call as if the param were not there.
    No option in typescript-1.
    In short: refuses a call for its "task" param, which it should ignore

    Given the server does not declare "tasks.requests.tools.call"
    When the client sends a call to a working tool without task support, with the param "task" set to {"ttl": 300000}
    Then the reply is a result
    And each reply that is a result has no "$.result.task", or has "$.result.content"
