# A stand-in for a notes server, with the answers that the workflow in docs/features.md expects.
formatVersion: 1
resources:
  - {uri: "notes://today", name: today, text: Nothing yet.}
templates:
  - {uriTemplate: "notes://{id}", name: note, text: "Note ${arguments.id}"}
tools:
  - name: add_note
    inputSchema: {type: object, required: [text], properties: {text: {type: string}}}
    steps:
      - update: {uri: "notes://today", text: "${arguments.text}"}
      - structured: {id: 7}
  - name: find_notes
    annotations: {readOnlyHint: true}
    inputSchema: {type: object, properties: {text: {type: string}}}
    steps:
      - structured:
          notes:
            - {id: 7, text: milk, done: false}
            - {id: 3, text: oat milk, done: true}
