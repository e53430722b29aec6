name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.x"] # These are the oldest that is supported, and the newest that is released.
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Start the game as a player does
        run: python scripts/play.py --version
      - name: Run every check
        run: python scripts/check.py

  # The tests in network namespaces need root, so only this job runs them.
  coverage:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - name: Install the tools for network namespaces
        run: sudo apt-get update && sudo apt-get install --yes iproute2 nftables
      - name: Run every check, and measure coverage
        run: sudo "$(command -v python)" scripts/check.py --cov
      - name: Report coverage
        run: sudo .venv/bin/coverage report --format=markdown | tee -a "$GITHUB_STEP_SUMMARY"
