name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        targets: [lint lint-infra, test, rehearse]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # The last is the default. The rehearsal runs the endpoint on 3.12 and the Lambdas on 3.13.
          python-version: |
            3.13
            3.12
            3.11
          cache: pip
          cache-dependency-path: dev-requirements.txt
      - uses: mamba-org/setup-micromamba@v2
        if: contains(matrix.targets, 'lint-infra')
      - uses: actions/cache@v4
        with:
          path: ~/.cache/auto-csr
          key: model-${{ matrix.targets }}-${{ hashFiles('email_categorizer/*.py', 'email_categorizer/*.safetensors', 'infra/pins/*') }}
      - run: make ${{ matrix.targets }}
