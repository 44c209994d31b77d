# A reaction for each thing that a script can match on or do.
formatVersion: 1
tools:
  - name: do
    steps:
      - text: unscripted
resources:
  - {uri: "note://a", name: a, text: old}
templates:
  - {uriTemplate: "day://{day}", name: day, text: "It is ${arguments.day}"}
prompts:
  - name: greet
    arguments: [{name: who}]
completions:
  - {prompt: greet, argument: who, values: [Ada, Alan, Grace]}
reactions:
  - when: {method: prompts/get}
    steps:
      - text: by method
  - when: {method: resources/read, name: "day://off"}
    steps:
      - text: by name
  - when: {method: tools/call, arguments: {it: capable}, capabilities: {roots: {}}}
    steps:
      - text: by capability
  - when: {method: tools/call, arguments: {it: again}, nth: 2}
    steps:
      - text: the second time
  - when: {method: tools/call, arguments: {it: reply}}
    steps:
      - reply: {content: [], isError: true}
  - when: {method: tools/call, arguments: {it: fail}}
    steps:
      - fail: {code: -32603, message: Overloaded, data: {load: 9}}
  - when: {method: tools/call, arguments: {it: delay}}
    steps:
      - delay: 1h
  - when: {method: tools/call, arguments: {it: report}}
    steps:
      - progress: {progress: 1, total: 2}
      - log: {level: error, data: Uh-oh}
  - when: {method: tools/call, arguments: {it: ask}}
    steps:
      - ask:
          - key: user
            method: elicitation/create
            params: {message: Who is there, requestedSchema: {type: object, properties: {name: {type: string}}}}
      - ask:
          - key: model
            method: sampling/createMessage
            params:
              maxTokens: 5
              messages: [{role: user, content: {type: text, text: "Greet ${answers.user.content.name}"}}]
          - {key: client, method: roots/list}
      - text: ${answers.model.content.text} ${answers.user.content.name} in ${answers.client.roots.0.uri}
  - when: {method: tools/call, answers: {user: {action: decline}}}
    steps:
      - text: by answer
  - when: {method: tools/call, arguments: {it: change}}
    steps:
      - change: {tools: [{name: new}], remove: [greet]}
      - update: {uri: "note://a", text: new}
  - when: {method: tools/call, arguments: {it: expire}}
    steps:
      - expireSession: true
  - when: {method: tools/call, arguments: {it: refuse}}
    steps:
      - status: 429
      - header: {Retry-After: 3}
  - when: {method: tools/call, arguments: {it: raw}}
    steps:
      - raw: {chunks: ["data: ", "${id}\r"], size: 4, pause: 1ms}
  - when: {method: tools/call, arguments: {it: cut}}
    steps:
      - notify: {method: last}
      - cut: true
  - when: {method: tools/call, arguments: {it: exit}}
    steps:
      - exit: 7
