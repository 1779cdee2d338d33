# Tests, packages and tries the Linux files, and attaches them to the release of a tag.
name: Linux

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      PARFOCAL_YES: 1
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: ./dev package && ./dev wheel
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test "$(build/bin/parfocal --version)" = "parfocal ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: build/packages

  try:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: linux
      - name: Install all three
        run: |
          sudo apt-get update
          sudo apt-get install --yes ./parfocal_*.deb xvfb
          mkdir "my apps"
          tar -xzf parfocal-*.tar.gz -C "my apps" --strip-components 1
          python3 -m venv wheel
          wheel/bin/pip install parfocal-*.whl
      - name: Deconvolve with each
        run: |
          parfocal simulate -o demo
          for folder in /usr "my apps" wheel; do
            "$folder/bin/parfocal" deconvolve demo/image.tif --psf demo/psf.tif --overwrite
          done
          for folder in /usr "my apps"; do
            xvfb-run --auto-servernum "$folder/bin/parfocal-gui" --demo --run --screenshot window.png
          done

  release:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: linux
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum parfocal* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes parfocal* SHA256SUMS
