name: gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the gate needs the merge base
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: ci/gate --junit gate.xml
        env:
          MISFOLD_BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: gate
          path: |
            gate.xml
            misfold-out/findings
