# Builds the single binary for Linux, macOS and Windows. A tag such as v0.2.0 also drafts a release with them.
name: Binaries

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  # The site is the same on every system, so it is built once.
  site:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo xtask dist --site-only
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: dist

  binary:
    needs: site
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a glibc as new as the one that it was built on.
          - { runner: ubuntu-22.04, name: linux-x86_64, file: lanescope }
          - { runner: macos-latest, name: macos-aarch64, file: lanescope }
          - { runner: windows-latest, name: windows-x86_64, file: lanescope.exe }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    env:
      NAME: lanescope-${{ matrix.name }}
      FILE: ${{ matrix.file }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: site
          path: dist
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release --package lanescope
        env:
          LANESCOPE_SITE: dist
      - name: Try it with no site on disk
        run: |
          rm -r dist
          mkdir "$NAME"
          cp "target/release/$FILE" LICENSE "$NAME"
          "$NAME/$FILE" run static/example.mir --check -o example.out
          "$NAME/$FILE" link static/example.mir -o example.html
      # An artifact loses its files' modes.
      - run: tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: lanescope-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" lanescope-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
