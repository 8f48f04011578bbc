# Builds and tries the release files on each platform. For a tag it attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, parts: native npm components sources }
          - { runner: ubuntu-24.04-arm, parts: native }
          - { runner: macos-15-intel, parts: native }
          - { runner: macos-15, parts: native }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # For glibc 2.28, and the Rust that .ci/run tests with.
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/release ${{ matrix.parts }}
        env:
          DRAWKNIFE_TOOLCHAIN: conda
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the version
        run: test -f "drawknife-${GITHUB_REF_NAME#v}.crate"
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --title "$GITHUB_REF_NAME" ./*
        env:
          GH_TOKEN: ${{ github.token }}
