formatVersion: 1
tools:
  - name: export
    execution: {taskSupport: required}
    steps:
      - ask: [{key: where, method: roots/list}]   # ahead of the task: an input-required result
      - startTask: true                           # without this step, the task comes first
      - delay: 2s
      - text: Saved in ${answers.where.roots.0.uri}.
