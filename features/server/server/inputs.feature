@spec:server/tools#error-handling
Feature: Your own code

  @rule:input-handled @advice
  Scenario: Valid input meets no internal error
    Why: the schema is all that the model has to go by. It cannot correct a call from an exception's message, and a stack trace shows your code.
    Fix: handle that input, or refuse it in words that say what to send. If it is never meant to work, narrow the schema.
    In short: fails inside the server

    When the client tries valid inputs on each tool, prompt and resource that it may use
    Then no input meets an unhandled exception, a stack trace, error -32603 or HTTP 5xx

  @rule:tool-succeeds @advice
  Scenario: A tool that takes no arguments works
    Why: the model has no other way to call it, and wastes a turn on it each time.
    Fix: repair it, give it what it needs to run, or do not list it until it can work.
    In short: always fails

    When the client tries valid inputs on each tool, prompt and resource that it may use
    Then each tool that takes no arguments succeeds at some time

  @rule:tool-arguments-declared @advice @spec:server/tools#tool
  Scenario: A tool needs no argument that its schema lacks
    Why: the model sends only what inputSchema names, and many SDKs drop the rest before the tool sees it.
    Fix: add the argument to inputSchema, or read it under the name that the schema gives it.
    In short: needs an argument that its inputSchema lacks

    When the client tries valid inputs on each tool, prompt and resource that it may use
    Then no tool asks for an argument that its inputSchema lacks

  @rule:tool-read-only-kept @advice @since:2025-03-26 @spec:server/tools#tool
  Scenario: A tool that is marked read-only changes nothing
    Why: an annotation is only a hint, but hosts run such tools without asking the user.
    Fix: work on a copy of what you sort or edit, move the change to a tool of its own, or take readOnlyHint away.
    In short: is marked read-only, but changes data

    When the client tries valid inputs on each tool, prompt and resource that it may use
    Then no tool with readOnlyHint changes what another read shows

  @rule:tool-idempotent-kept @advice @since:2025-03-26 @spec:server/tools#tool
  Scenario: A tool that is marked idempotent can be called again
    Why: an annotation is only a hint, but a client that has lost a reply takes it as leave to repeat the call.
    Fix: set the state instead of adding to it, or take idempotentHint away.
    In short: is marked idempotent, but changes data again

    When the client tries valid inputs on each tool, prompt and resource that it may use
    Then no tool with idempotentHint changes what a read shows when it is called again
