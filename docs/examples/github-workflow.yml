name: MCP conformance
on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  conform:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: npm ci
      - uses: mcpconform/mcp-conform@main
        with:
          url: http://127.0.0.1:3000/mcp
          start: npm start
          baseline: mcp-baseline.json
          contract: mcp-contract.json
          args: |
            --report=sarif=mcp.sarif
            --sarif-location=package.json
      - if: ${{ !cancelled() && hashFiles('mcp.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: mcp.sarif
