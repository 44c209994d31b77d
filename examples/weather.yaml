formatVersion: 1
tools:
  - name: forecast
    inputSchema: {type: object, required: [city], properties: {city: {type: string}}}
    steps:
      - progress: {progress: 1, total: 2}
      - text: Sunny in ${arguments.city}.
reactions:
  - when: {method: tools/call, name: forecast, nth: 2}
    steps:
      - fail: {code: -32603, message: Overloaded}
  - when: {method: tools/call, arguments: {city: Atlantis}}
    steps:
      - delay: 50ms
      - cut: true
