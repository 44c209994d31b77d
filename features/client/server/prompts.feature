Feature: Prompts

  @rule:client-prompt-get @must @spec:server/prompts#getting-a-prompt
  Scenario: A prompt is fetched with its arguments
    Why: the server fills them into the messages.
    Fix: send name and arguments, and decode messages.

    Given on "prompts/get" the server answers with the text "Greet ${arguments.name}."
    When the caller gets the prompt "greet" for {"name": "the team"}
    Then the result has {"messages": [{"role": "user", "content": {"type": "text", "text": "Greet the team."}}]}

  @rule:client-completion @must @spec:server/utilities/completion#requesting-completions
  Scenario: An argument of a prompt is completed
    Why: the server needs to know the prompt, the argument and what has been typed.
    Fix: send ref and argument, and decode completion.

    Given on "completion/complete" the server answers {"completion": {"values": ["everybody"], "hasMore": true}}
    When the caller completes "every" as the argument "name" of the prompt "greet"
    Then the last "completion/complete" has the params {"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "name", "value": "every"}}
    And the result has {"completion": {"values": ["everybody"], "hasMore": true}}
