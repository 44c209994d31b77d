name: mcp-conform
description: Judge an MCP server against the specification, and write the findings to the job summary.
branding:
  icon: check-circle
  color: green

inputs:
  url:
    description: The URL of an HTTP server.
  start:
    description: A shell command that starts the server at url.
  command:
    description: A shell command that runs a stdio server, instead of url.
  config:
    description: The configuration file.
  baseline:
    description: The file of known findings.
  contract:
    description: The file of what the server has offered so far. A change that breaks its users fails the step.
  fail-on:
    description: The weakest level that fails the step, one of must, should and advice.
  token:
    description: A bearer token for url.
  args:
    description: Further arguments of mcp-conform run, one on each line, without shell quoting.
  working-directory:
    description: Where the server starts, and what paths are relative to.
    default: .
  setup-go:
    description: Whether to install Go, which stays on the PATH. Set it to false if the job has its own.
    default: "true"

outputs:
  exit-code:
    description: 0 passed, 1 findings, 2 wrong usage, 3 not fully judged.
    value: ${{ steps.judge.outputs.exit-code }}

runs:
  using: composite
  steps:
    - if: inputs.setup-go == 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - name: Build mcp-conform
      shell: bash
      run: GOWORK=off go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/mcp-conform/" ./cmd/mcp-conform

    # An expression in a script would be run as code, so inputs come through the environment.
    - name: Judge the server
      id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_URL: ${{ inputs.url }}
        INPUT_START: ${{ inputs.start }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        args=(run "--report=markdown=$GITHUB_STEP_SUMMARY")
        [ -z "$INPUT_URL" ] || args+=("$INPUT_URL")
        [ -z "$INPUT_START" ] || args+=("--start=$INPUT_START")
        [ -z "$INPUT_CONFIG" ] || args+=("--config=$INPUT_CONFIG")
        [ -z "$INPUT_BASELINE" ] || args+=("--baseline=$INPUT_BASELINE")
        [ -z "$INPUT_CONTRACT" ] || args+=("--contract=$INPUT_CONTRACT")
        [ -z "$INPUT_FAIL_ON" ] || args+=("--fail-on=$INPUT_FAIL_ON")
        [ -z "$INPUT_TOKEN" ] || args+=(--token-env=INPUT_TOKEN)
        while read -r arg; do
          [ -z "$arg" ] || args+=("$arg")
        done <<<"${INPUT_ARGS//$'\r'/}"
        [ -z "$INPUT_COMMAND" ] || args+=(-- bash -c "$INPUT_COMMAND")

        code=0
        "$RUNNER_TEMP/mcp-conform/mcp-conform" "${args[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        exit "$code"
