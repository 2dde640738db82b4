# Runs the tests on cuguard's CPU backend, which needs no GPU or CUDA toolkit.
name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm install
      - run: npm run build:cpu
      - run: npm run test:cpu
      - name: Test with the threads in reverse order, which exposes a missing barrier
        run: CUGUARD_THREAD_ORDER=reverse npm run test:cpu
