formatVersion: 1
tools:
  - name: delete
    steps:
      - ask:
          - key: user
            method: elicitation/create
            params:
              message: Why delete it?
              requestedSchema: {type: object, properties: {reason: {type: string}}}
      - text: "Deleted, because: ${answers.user.content.reason:-no reason}"
reactions:
  - when: {method: tools/call, answers: {user: {action: decline}}}
    steps:
      - text: Kept.
