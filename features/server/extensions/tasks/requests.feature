@extension:io.modelcontextprotocol/tasks @since:2026-07-28
Feature: Tasks extension: requests

  @rule:ext-tasks-unknown-refused @must @spec:tasks#protocol-errors
  Scenario: A poll for an unknown task gets error -32602
    Why: this code tells a client that the task is gone. After another it keeps polling.
    Fix: answer -32602 when your store lacks the id.

    When the client sends "tasks/get" with the invalid params {"taskId": "mcp-conform-unknown"}
    Then the reply is the error -32602

  @rule:ext-tasks-unknown-change-refused @should @spec:tasks#protocol-errors
  Scenario Outline: A change of an unknown task gets error -32602
    Why: the client would take an acknowledgment for success.
    Fix: serve both methods. Look the task up first, and answer -32602 when your store lacks the id.

    When the client sends "<method>" with the invalid params <params>
    Then the reply is the error -32602

    Examples:
      | method       | params                                                  |
      | tasks/update | {"taskId": "mcp-conform-unknown", "inputResponses": {}} |
      | tasks/cancel | {"taskId": "mcp-conform-unknown"}                       |

  @rule:ext-tasks-cancel-acknowledged @must @spec:tasks#response-2
  Scenario: A cancellation gets an empty result
    Why: a server need not stop the work, but the client waits to hear that its wish has arrived.
    Fix: answer "tasks/cancel" with {"resultType": "complete"}, and not with the task.

    Given a task from each tool that answers with one
    And the client sends "tasks/get" for each started task with the params {"taskId": "${task.taskId}"}
    And no reply is the error -32602, or else skip with "a new task is not found"
    When the client sends "tasks/cancel" for each started task with the params {"taskId": "${task.taskId}"}
    Then each reply is an empty result, or is an error and is about a task that has ended by itself

  @rule:ext-tasks-input-kept @must @spec:tasks#response
  Scenario: Each poll shows all the input that is still due
    Why: a client that has restarted, or missed one response, has no other way to the question.
    Fix: keep a request in inputRequests until it is answered.

    Given a task that waits for input, from each tool that has one
    When the client sends "tasks/get" for each started task with the params {"taskId": "${task.taskId}"}
    Then each reply where "$.result.status" is "working" or "input_required" still asks for all that its task waits for

  @rule:ext-tasks-input-taken @must @spec:tasks#response-1
  Scenario: Input gets an empty result, and is not asked for again
    Why: clients answer each key once, so a task that goes on asking under it never ends.
    Fix: answer "tasks/update" with {"resultType": "complete"}, take the key out of inputRequests, and go on. To ask again, use a new key.

    Given a task that waits for input, from each tool that has one
    When the client sends "tasks/update" for each started task with the params {"taskId": "${task.taskId}", "inputResponses": ${task.answers}}
    Then each reply is an empty result
    And each started task stops asking for those answers within half of the timeout

  @rule:ext-tasks-input-stray-ignored @should @spec:tasks#response-1
  Scenario: Input that is not due is ignored
    Why: a client may repeat an answer after a broken connection.
    Fix: look up the keys that the task waits for, and leave the others alone.

    Given a task that waits for input, from each tool that has one
    And the client sends "tasks/get" for each started task with the params {"taskId": "${task.taskId}"}
    And each reply still asks for all that its task waits for, or else skip with "the task does not go on waiting"
    When the client sends "tasks/update" for each started task with the invalid params {"taskId": "${task.taskId}", "inputResponses": {"not-asked-for": {"action": "decline"}}}
    Then each reply is a result, or is the error -32601
    When the client sends "tasks/get" for each started task with the invalid params {"taskId": "${task.taskId}"}
    Then each reply still asks for all that its task waits for

  @rule:ext-tasks-input-keys-unique @must @passive @spec:tasks#task-update-requests
  Scenario: A key stands for one request in the life of a task
    Why: clients leave out the keys that they have answered, so the second question is never put.
    Fix: number the requests of a task.

    Then no task uses a key of its inputRequests for two requests

  @rule:ext-tasks-name-header-checked @must @http @spec:tasks#streamable-http-routing-headers
  Scenario Outline: Mcp-Name has to match the taskId
    Why: gateways route and authorize by this header, so a mismatch reaches a task that they never saw named.
    Fix: compare Mcp-Name with params.taskId as you do with a tool's name, and answer 400 with -32020.

    Given the client sends a harmless request with the header "Mcp-Method: another"
    And the reply is the error -32020, or else skip with "the server checks no such header"
    And a task from each tool that answers with one
    When the client sends "<method>" for each started task with the params {"taskId": "${task.taskId}"<more>} with the header "Mcp-Name: another"
    Then each reply is the error -32020

    Examples:
      | method       | more                   |
      | tasks/get    |                        |
      | tasks/update | , "inputResponses": {} |
      | tasks/cancel |                        |

  @rule:ext-tasks-token-checked @must @http @spec:tasks#security-considerations
  Scenario Outline: A task's id does not stand in for a token
    Why: ids end up in logs and in the Mcp-Name header.
    Fix: check the token of every task request, and that its owner is the one who made the task.

    Given the opening request with no token gets 401
    And a task from each tool that answers with one
    When the client sends "<method>" for each started task with the params {"taskId": "${task.taskId}"<more>} with no token
    Then no reply is a result

    Examples:
      | method       | more                   |
      | tasks/get    |                        |
      | tasks/update | , "inputResponses": {} |
      | tasks/cancel |                        |
