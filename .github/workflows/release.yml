# Builds the abi3 wheels and the source distribution, and attaches them to the release of a pushed tag.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: 2_28
          # On Linux the build runs in a container, which needs a Node of its own.
          before-script-linux: dnf module install -y nodejs:22/common
      - name: Use the wheel outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          python -m venv env
          env/bin/pip install "$GITHUB_WORKSPACE"/dist/*.whl
          mkdir project && echo 'def greet(): ...' > project/app.py
          env/bin/graphlin find greet --project project | grep 'app.py'
          echo '{}' | env/bin/graphlin-hook claude
          test -f env/lib/python3.11/site-packages/graphlin/static/index.html
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [wheel, sdist]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
