@extension:io.modelcontextprotocol/tasks @since:2026-07-28 @spec:tasks#task-status-notifications
Feature: Tasks extension: notifications

  @rule:ext-tasks-end-announced @advice
  Scenario: A subscription that was acknowledged hears of the task's end
    Why: notifications are optional, but a client that finds its task in the acknowledgment need not poll.
    Fix: send notifications/tasks at each change, or leave taskIds out of the acknowledgment.

    Given a task from each tool that answers with one, followed to its end while the client listens for it
    Then each started task that has been promised notifications has its end announced within a second

  @rule:ext-tasks-notified-on-request @must @passive
  Scenario: A notification goes only to a subscription to its task
    Why: it holds the whole result, which is not for other clients.
    Fix: keep the taskIds of each subscriptions/listen, and send with its id as io.modelcontextprotocol/subscriptionId in _meta.

    Then every "notifications/tasks" message belongs to a subscription to its task

  @rule:ext-tasks-no-progress @must @passive
  Scenario Outline: A subscription to tasks carries no progress and no logs
    Why: clients have no request to give them to.
    Fix: say how far the work has come in statusMessage.

    Then no message where "$.method" is "<method>" travels on a subscription to tasks

    Examples:
      | method                 |
      | notifications/progress |
      | notifications/message  |
