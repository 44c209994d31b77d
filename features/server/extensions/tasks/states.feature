@extension:io.modelcontextprotocol/tasks @since:2026-07-28
Feature: Tasks extension: states

  @rule:ext-tasks-result-type @must @passive @spec:tasks#polymorphic-results
  Scenario: The resultType tells a new task from all else
    Why: it is all that a client goes by. It takes a task without "task" for the tool's result, and a poll with "task" for a new one.
    Fix: set "task" on the result that creates a task, and "complete" on those of the task methods, whatever the status.

    Then every task handle has "$.resultType" that is "task"
    And no result that answers "tasks/get", "tasks/update" or "tasks/cancel" has "$.result.resultType" that is not "complete"

  @rule:ext-tasks-shape @must @passive @spec:tasks#tasks-1
  Scenario: A task is well formed
    Why: clients validate it, and give the task up when it is refused.
    Fix: put taskId, status, createdAt, lastUpdatedAt and ttlMs, which is null for no limit, at the top of the result. There is no "task" around them, and no "ttl".

    Then every task handle or report fits the schema:
      """
      {
        "required": ["taskId", "status", "createdAt", "lastUpdatedAt", "ttlMs"],
        "properties": {
          "taskId": {"type": "string"},
          "status": {"enum": ["working", "input_required", "completed", "failed", "cancelled"]},
          "statusMessage": {"type": "string"},
          "createdAt": {"$ref": "#/$defs/iso8601"},
          "lastUpdatedAt": {"$ref": "#/$defs/iso8601"},
          "ttlMs": {"type": ["integer", "null"]},
          "pollIntervalMs": {"type": "integer"}
        },
        "$defs": {"iso8601": {"type": "string", "pattern": "^[0-9]{4}-?[0-9]{2}-?[0-9]{2}[Tt ][0-9]{2}"}}
      }
      """

  @rule:ext-tasks-retrievable @must @passive @spec:tasks#task-creation
  Scenario: A task is found from its creation to the end of its ttlMs
    Why: clients poll at once, and again after a broken connection. They take -32602 for the end of the task.
    Fix: store the task before you answer the call, where every replica finds it, and keep it when its result has been read.

    Then every reply to a due poll is the task that was asked for

  @rule:ext-tasks-state-complete @must @passive @spec:tasks#response
  Scenario: A report has what goes with its status
    Why: there is no other way to a task's questions, its result or its error.
    Fix: send inputRequests with "input_required", result with "completed" and error with "failed", in notifications too.

    Then every task report fits the schema:
      """
      {"allOf": [
        {
          "if": {"required": ["status"], "properties": {"status": {"const": "input_required"}}},
          "then": {"required": ["inputRequests"], "properties": {"inputRequests": {"type": "object", "minProperties": 1}}}
        },
        {
          "if": {"required": ["status"], "properties": {"status": {"const": "completed"}}},
          "then": {"required": ["result"], "properties": {"result": {"type": "object"}}}
        },
        {
          "if": {"required": ["status"], "properties": {"status": {"const": "failed"}}},
          "then": {
            "required": ["error"],
            "properties": {"error": {"type": "object", "required": ["code", "message"], "properties": {"code": {"type": "integer"}, "message": {"type": "string"}}}}
          }
        }
      ]}
      """

  @rule:ext-tasks-failed-has-no-result @must @passive @spec:tasks#task-execution-errors
  Scenario: A task that has a result has not failed
    Why: clients read only the error of a failed task, so the model never learns what the tool said.
    Fix: use "completed" for every result, also for one with isError.
    In short: shows a failed task with a result

    Then no task report where "$.status" is "failed" has "$.result.content"

  @rule:ext-tasks-tool-error-completed @must @spec:tasks#task-execution-errors
  Scenario: A tool's own error does not make its task fail
    Why: an isError result goes to the model, which can try again. A failed task ends the call.
    Fix: give the task the outcome that the call has without one: "completed", with the isError result.
    In short: has a failed task for what is otherwise an isError result

    When the client sends the call of each tool that answers with a task declaring {"roots": {}, "sampling": {"tools": {}}, "elicitation": {"form": {}, "url": {}}}
    Then no reply is a tool error and is for a tool whose task has failed

  @rule:ext-tasks-failure-explained @should @passive @spec:tasks#task-execution-errors
  Scenario: A failed task says why
    Why: hosts show the statusMessage to the user.
    Fix: set statusMessage when a task fails.

    Then every task report where "$.status" is "failed" has "$.statusMessage" that matches "\S"

  @rule:ext-tasks-end-final @must @passive @spec:tasks#response
  Scenario: A task that has ended stays as it is
    Why: clients stop polling at the end, and act on what they saw.
    Fix: refuse any change of a task that has ended, be it by a late "tasks/cancel" or by cancelled work that runs to its end.

    Then no task has another status after "completed", "failed" or "cancelled"
    And each report of a task that has ended has the same result or error, apart from _meta

  @rule:ext-tasks-id-unguessable @must @spec:tasks#security-considerations
  Scenario: Task ids cannot be guessed
    Why: whoever guesses an id can read that task's result, answer its questions and cancel it.
    Fix: draw each id from a secure random source, as for a version 4 UUID.

    Given a task from each tool that answers with one, and another once that is cancelled
    Then every pair of ids of started tasks differs in 5 or more characters
