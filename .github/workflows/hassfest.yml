name: hassfest

on:
  push:
    branches: [main]
  pull_request:
  # Its rules follow Home Assistant's development, so it can fail without a change here.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  hassfest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # hassfest checks every manifest.json that it finds, and the demo's is never distributed.
      - run: rm -r demo
      - uses: home-assistant/actions/hassfest@master
