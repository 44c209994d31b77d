# The pinned Python peers of the interop tests. Set INTEROP_PYTHON to this environment's python.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - fastmcp=3.1.0
  - mcp=1.28.1
