# Gives the fake server what @modelcontextprotocol/conformance looks for in its server mode:
#
#   mcp-conform fake --script examples/official-suite.yaml --page-size 100 --listen 127.0.0.1:3000
#   conformance server --url http://127.0.0.1:3000/mcp --requirements 2026-07-28
#
# The suite fixes the names, the URIs and the fields of the forms, and reads one page of each list.
formatVersion: 1

tools:
  # Each kind of content.
  - name: test_simple_text
    description: Answers in plain words.
    steps:
      - text: Plain words.
  - name: test_image_content
    description: Answers with one grey pixel.
    steps:
      - reply:
          content:
            - &image
              type: image
              mimeType: image/png
              data: &pixel iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==
  - name: test_audio_content
    description: Answers with two samples of silence.
    steps:
      - reply:
          content:
            - type: audio
              mimeType: audio/wav
              data: UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA==
  - name: test_embedded_resource
    description: Answers with a whole resource.
    steps:
      - reply:
          content:
            - &enclosure
              type: resource
              resource: {uri: "test://enclosure", mimeType: text/plain, text: Enclosed.}
  - name: test_multiple_content_types
    description: Answers with text, an image and a resource.
    steps:
      - reply:
          content:
            - {type: text, text: A pixel and an enclosure follow.}
            - *image
            - *enclosure
  - name: test_error_handling
    description: Fails in a way that a model can read.
    steps:
      - reply:
          isError: true
          content: [{type: text, text: This never works.}]

  # Notifications during a call.
  - name: test_tool_with_logging
    description: Logs three times.
    steps: &logging
      - log: {level: info, data: Ready}
      - delay: 50ms
      - log: {level: info, data: Steady}
      - delay: 50ms
      - log: {level: info, data: Go}
      - text: Logged.
  - name: test_logging_tool
    description: Logs three times, for a client that asks for logs.
    steps: *logging
  - name: test_tool_with_progress
    description: Reports its start, its middle and its end.
    steps:
      - progress: {progress: 0, total: 100}
      - delay: 50ms
      - progress: {progress: 50, total: 100}
      - delay: 50ms
      - progress: {progress: 100, total: 100}
      - text: Finished.

  # Changes that subscribers hear of.
  - name: test_trigger_tool_change
    description: Adds a tool.
    steps:
      - change:
          tools: [{name: latecomer, description: Was not here at first.}]
      - text: Added.
  - name: test_trigger_prompt_change
    description: Adds a prompt.
    steps:
      - change:
          prompts: [{name: latecomer, description: Was not here at first.}]
      - text: Added.

  # Asking the client. The steps are the same in both eras.
  - name: test_sampling
    description: Passes a prompt to the client's model.
    inputSchema: {type: object, required: [prompt], properties: {prompt: {type: string}}}
    steps:
      - ask:
          - key: model
            method: sampling/createMessage
            params:
              maxTokens: 100
              messages: [{role: user, content: {type: text, text: "${arguments.prompt}"}}]
      - text: "The model said: ${answers.model.content.text}"
  - name: test_elicitation
    description: Shows the user a message, and asks for an account.
    inputSchema: {type: object, required: [message], properties: {message: {type: string}}}
    steps:
      - ask:
          - key: form
            method: elicitation/create
            params:
              message: ${arguments.message}
              requestedSchema:
                type: object
                required: [username, email]
                properties: {username: {type: string}, email: {type: string}}
      - &receipt
        text: The user chose to ${answers.form.action}, with ${answers.form.content:-nothing}.
  - name: test_elicitation_sep1034_defaults
    description: Shows a form with a default in each kind of field.
    steps:
      - ask:
          - key: form
            method: elicitation/create
            params:
              message: Correct what is wrong.
              requestedSchema:
                type: object
                properties:
                  name: {type: string, default: John Doe}
                  age: {type: integer, default: 30}
                  score: {type: number, default: 95.5}
                  status: {type: string, enum: [active, inactive, pending], default: active}
                  verified: {type: boolean, default: true}
      - *receipt
  - name: test_elicitation_sep1330_enums
    description: Shows a form with each kind of choice.
    steps:
      - ask:
          - key: form
            method: elicitation/create
            params:
              message: Take your pick.
              requestedSchema:
                type: object
                properties:
                  untitledSingle: &untitled {type: string, enum: [option1, option2, option3]}
                  untitledMulti: {type: array, items: *untitled}
                  titledSingle:
                    type: string
                    oneOf: &titled
                      - {const: value1, title: Tea}
                      - {const: value2, title: Coffee}
                      - {const: value3, title: Water}
                  titledMulti: {type: array, items: {anyOf: *titled}}
                  legacyEnum: {type: string, enum: [opt1, opt2, opt3], enumNames: [Tea, Coffee, Water]}
      - *receipt
  - name: test_input_required_result_elicitation
    description: Asks the user for a name.
    steps: &introduction
      - ask:
          - &askName
            key: user_name
            method: elicitation/create
            params:
              message: Who is there?
              requestedSchema: {type: object, required: [name], properties: {name: {type: string}}}
      - text: Welcome, ${answers.user_name.content.name:-stranger}.
  - name: test_streaming_elicitation
    description: Asks the user for a name.
    steps: *introduction
  - name: test_input_required_result_sampling
    description: Asks the client's model a question.
    steps: &consultation
      - ask:
          - &askModel
            key: model
            method: sampling/createMessage
            params:
              maxTokens: 100
              messages: [{role: user, content: {type: text, text: Name a city.}}]
      - text: "The model said: ${answers.model.content.text}"
  - name: test_missing_capability
    description: Is refused to a client that has no model.
    steps: *consultation
  - name: test_input_required_result_list_roots
    description: Asks the client for its roots.
    steps:
      - ask:
          - &askRoots {key: client, method: roots/list}
      - text: The roots are ${answers.client.roots}.
  - name: test_input_required_result_multiple_inputs
    description: Asks the user, the model and the client in one round.
    steps:
      - ask: [*askName, *askModel, *askRoots]
      - text: All three have answered.
  - name: test_input_required_result_multi_round
    description: Asks for a name, and then for a colour.
    steps:
      - ask: [*askName]
      - ask:
          - key: paint
            method: elicitation/create
            params:
              message: Pick a colour, ${answers.user_name.content.name:-stranger}.
              requestedSchema: {type: object, required: [color], properties: {color: {type: string}}}
      - text: ${answers.user_name.content.name} picked ${answers.paint.content.color}.
  - name: test_input_required_result_request_state
    description: Goes on from a signed requestState.
    steps: &confirmation
      - ask:
          - key: confirm
            method: elicitation/create
            params:
              message: Shall I go on?
              requestedSchema: {type: object, required: [ok], properties: {ok: {type: boolean}}}
      - text: state-ok
  - name: test_input_required_result_tampered_state
    description: Refuses a requestState that it did not sign.
    steps: *confirmation
  - name: test_input_required_result_capabilities
    description: Asks whoever the client can reach. The reactions below choose.
    steps:
      - text: There is nobody to ask.

  # For scenarios that the suite runs and does not score.
  - name: test_reconnection
    description: Hangs up, and answers a client that resumes the stream.
    steps:
      - closeStream: {retry: 100ms}
      - delay: 100ms
      - text: Welcome back.
  - name: mirror
    description: Has an argument that is repeated in a header.
    inputSchema: {type: object, properties: {zone: {type: string, x-mcp-header: Zone}}}
  - name: json_schema_2020_12_tool
    description: Takes a parcel, in a schema with the newer keywords.
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      $defs:
        address: {$anchor: addressDef, type: string}
      properties: {to: {$ref: "#/$defs/address"}, locker: {type: integer}, code: {type: string}}
      additionalProperties: false
      allOf: [{anyOf: [{required: [to]}, {required: [locker]}]}]
      if: {required: [locker]}
      then: {required: [code]}
      else: {properties: {code: false}}

  # The Tasks extension.
  - name: greet
    description: Greets at once.
    steps:
      - text: Hello, ${arguments.name:-you}!
  - name: slow_compute
    description: Takes a moment.
    execution: {taskSupport: optional}
    steps:
      - delay: 200ms
      - text: Done.
  - name: failing_job
    description: Reports an error of its own.
    execution: {taskSupport: required}
    steps:
      - reply: {content: [{type: text, text: That went wrong.}], isError: true}
  - name: protocol_error_job
    description: Ends in a protocol error.
    execution: {taskSupport: optional}
    steps:
      - fail: {code: -32603, message: The job broke down.}
  - name: confirm_delete
    description: Asks once, from within its task.
    execution: {taskSupport: optional}
    steps:
      - ask:
          - key: sure
            method: elicitation/create
            params: &sure
              message: Are you sure?
              requestedSchema: {type: object, properties: {confirm: {type: boolean}}}
      - text: Settled.
  - name: multi_input
    description: Asks two things at once, from within its task.
    execution: {taskSupport: optional}
    steps:
      - ask:
          - {key: first, method: elicitation/create, params: *sure}
          - {key: second, method: elicitation/create, params: *sure}
      - text: Both are settled.
  - name: test_tool_with_task
    description: Asks for a name, and only then becomes a task.
    execution: {taskSupport: required}
    steps:
      - ask:
          - key: user_name
            method: elicitation/create
            params:
              message: Who is this for?
              requestedSchema: {type: object, required: [name], properties: {name: {type: string}}}
      - startTask: true
      - text: Done for ${answers.user_name.content.name}.

reactions:
  - when: {method: tools/call, name: test_input_required_result_capabilities, capabilities: {elicitation: {}}}
    steps: *introduction
  - when: {method: tools/call, name: test_input_required_result_capabilities, capabilities: {sampling: {}}}
    steps: *consultation

resources:
  - {uri: "test://static-text", name: text, description: Some words., mimeType: text/plain, text: Words at rest.}
  - {uri: "test://static-binary", name: pixel, description: A grey pixel., mimeType: image/png, blob: *pixel}
  - {uri: "test://watched-resource", name: watched, description: For subscribers., mimeType: text/plain, text: No news.}

templates:
  - uriTemplate: test://template/{id}/data
    name: record
    description: A record that knows its id.
    mimeType: text/plain
    text: This is record ${arguments.id}.

prompts:
  - name: test_simple_prompt
    description: Takes no arguments.
    steps:
      - text: Say something.
  - name: test_prompt_with_arguments
    description: Repeats two arguments.
    arguments: [{name: arg1, required: true}, {name: arg2, required: true}]
    steps:
      - text: Compare ${arguments.arg1} with ${arguments.arg2}.
  - name: test_prompt_with_embedded_resource
    description: Encloses a resource under the given URI.
    arguments: [{name: resourceUri, required: true}]
    steps:
      - reply:
          messages:
            - role: user
              content:
                type: resource
                resource: {uri: "${arguments.resourceUri}", mimeType: text/plain, text: Enclosed.}
            - {role: user, content: {type: text, text: Sum that up.}}
  - name: test_prompt_with_image
    description: Shows an image.
    steps:
      - reply:
          messages:
            - {role: user, content: *image}
            - {role: user, content: {type: text, text: Name that colour.}}
  - name: test_input_required_result_prompt
    description: Asks the user for a subject first.
    steps:
      - ask:
          - key: subject
            method: elicitation/create
            params:
              message: What is this about?
              requestedSchema: {type: object, required: [context], properties: {context: {type: string}}}
      - text: Tell me about ${answers.subject.content.context:-anything}.

completions:
  - {prompt: test_prompt_with_arguments, argument: arg1, values: [parcel, parsley, testament]}
