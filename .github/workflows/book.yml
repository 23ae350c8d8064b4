name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
      - name: Install TeX, which the tests of the PDF need
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends poppler-utils \
            texlive-xetex texlive-latex-extra texlive-fonts-recommended fonts-texgyre latexmk lmodern
      - name: Test, lint and build the site
        run: bash .ci/run
      - name: Build and check the PDF, and publish it beside the site
        run: |
          make pdf
          .venv/bin/python -m pytest tests/tools/test_build.py -k own_pdf
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
