@spec:server/prompts#listing-prompts
Feature: Prompts

  @rule:prompts-list-answered @must @since:2026-07-28 @spec:server/prompts#capabilities
  Scenario: A server that declares prompts lists them, on every page
    Why: hosts ask for the list as soon as they see the capability, and show the server as broken when that fails.
    Fix: answer "prompts/list" and each cursor that it hands out, with an empty list if need be, or do not declare "prompts".

    Given the server declares "prompts"
    When the client reads every page of "prompts/list"
    Then every page is a result

  @rule:prompts-list-offered @advice @until:2025-11-25 @spec:server/prompts#capabilities
  Scenario: A server that declares prompts answers "prompts/list"
    Why: this became a MUST only in 2026-07-28, but hosts ask for the list as soon as they see the capability.
    Fix: answer "prompts/list", with an empty list if need be, or do not declare "prompts".

    Given the server declares "prompts"
    When the client reads every page of "prompts/list"
    Then every page is a result

  @rule:prompts-list-shape @must @passive
  Scenario: The list of prompts is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each prompt, and each of its arguments, a name. Leave optional fields out instead of sending null.

    Then every result of "prompts/list" has the shape that the revision defines

  @rule:prompt-gettable @advice @spec:server/prompts#getting-a-prompt
  Scenario: A listed prompt can be fetched
    Why: no sentence demands it, but hosts offer every listed prompt as a command.
    Fix: answer "prompts/get" for every name that you list. "arguments" may be missing when none is required.
    In short: is listed, but cannot be fetched

    When the client gets the listed prompts
    Then each reply is a result, or is the error -32021 or -32042, or answers a made-up argument and is not the error -32601

  @rule:prompt-arguments-optional @must @spec:server/prompts#getting-a-prompt
  Scenario: A prompt that requires nothing can be fetched without "arguments"
    Why: the member is optional, and clients leave it out when the user fills in nothing.
    Fix: treat missing arguments as {}.

    When the client gets the listed prompts
    And the client sends each request again that succeeded with the arguments {}, without the param "arguments"
    Then each reply is a success

  @rule:prompt-result-shape @must @passive @spec:server/prompts#promptmessage
  Scenario: Prompt messages are well formed
    Why: clients validate the result, and the user gets an error instead of the prompt.
    Fix: give each message the role "user" or "assistant", and one content block, not a string or an array.

    Then every result of "prompts/get" has the shape that the revision defines

  @rule:prompt-unknown-error @should @spec:server/prompts#error-handling
  Scenario: An unknown prompt gets error -32602
    Why: the code is how a host tells a wrong name from a failing server.
    Fix: answer -32602 when the name is not one of your prompts.
    No option in python, python-fastmcp.
    In short: does not answer an unknown prompt with error -32602

    Given the server declares "prompts"
    When the client sends "prompts/get" with the params {"name": "mcp-conform-unknown", "arguments": {}}
    Then the reply is the error -32602, unless it is the error -32601

  @rule:prompt-argument-missing-error @should @spec:server/prompts#error-handling
  Scenario: A prompt without a required argument gets error -32602
    Why: the model is otherwise sent a prompt with a hole in it.
    Fix: check the required arguments before you build the messages, and answer -32602.
    No option in python, python-fastmcp.
    In short: does not answer a prompt that lacks an argument with error -32602

    When the client sends "prompts/get" with the param "arguments" set to {}, for each prompt that has "$.arguments[*].required" that is true
    Then each reply is the error -32602, unless it is the error -32601, -32021 or -32042, or asks for input

  @rule:prompt-name-portable @advice
  Scenario: A prompt's name has no white space
    Why: any name is legal, but hosts offer a prompt as a slash command, and Claude Code ends the command at the first space.
    Fix: write the name with "_" or "-".
    In short: has white space in its name
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/5542 (2025-08-11)

    Given the server answers "prompts/list"
    Then no prompt has "$.name" that matches "\s"
