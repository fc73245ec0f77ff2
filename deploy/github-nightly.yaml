# Copy this to .github/workflows/ in your clone of flakehouse, and your settings
# to deploy/flakehouse.yaml. A runner keeps nothing, so the lake must be in a
# bucket. This example passes S3 keys; for GCS, add a step that sets up
# application default credentials.
name: flakehouse nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: flakehouse-nightly

jobs:
  nightly:
    runs-on: ubuntu-24.04
    # A night that is cut short keeps what it has read, and the next one goes on.
    timeout-minutes: 340
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make build
      - name: Read the new runs and write the report
        run: bin/flakehouse nightly --config deploy/flakehouse.yaml
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_REGION: ${{ vars.AWS_REGION }}
          FLAKEHOUSE_WEBHOOK: ${{ secrets.FLAKEHOUSE_WEBHOOK }}
