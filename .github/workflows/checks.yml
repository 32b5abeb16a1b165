name: Checks

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        script: [run, installs, kernel, lowest]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: {python-version: "3.15"}
      - uses: actions/setup-node@v6
        with: {node-version: 26}
      - run: .ci/${{ matrix.script }}
        env:
          CHROMIUM: /usr/bin/google-chrome

  kernel:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: {python-version: "3.15"}
      - run: python -m pip install --editable ".[cli]" hypothesis mpmath pytest
      - run: >-
          python -m pytest -q tests/test_kernel.py tests/test_golden.py
          tests/test_anderson.py tests/test_hard_clustering.py
