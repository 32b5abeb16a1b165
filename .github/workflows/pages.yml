name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: {python-version: "3.15"}
      - uses: actions/setup-node@v6
        with: {node-version: 26}
      - id: pages
        uses: actions/configure-pages@v6
      - name: Fetch the energy data
        run: make energy
        continue-on-error: true  # the report then lacks five rows
      - run: make docs
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with: {path: site}
      - id: deploy
        uses: actions/deploy-pages@v5
