# Tests and packages on each system, tries the packages on fresh computers, and drafts the release of a tag.
name: Packages

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PARFOCAL_YES: 1

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      SIGN_WINDOWS: ${{ github.ref_type == 'tag' && secrets.WINDOWS_SIGN_COMMAND != '' }}
      SIGN_MACOS: ${{ github.ref_type == 'tag' && secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - name: Register PoCL, as the runner is an administrator
        if: runner.os == 'Windows'
        shell: cmd
        run: reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "%CD%\.deps-pocl\Library\bin\pocl.dll" /t REG_DWORD /d 0 /f
      - run: ./dev test
      - name: Say what these tests leave out
        run: |
          echo "::warning::The vendor readers were tested only on files that the tests write, since this runner has no real ones."
          echo "Before a release, run ./dev test with PARFOCAL_TEST_DATA set to a folder of real files." >>"$GITHUB_STEP_SUMMARY"
      - run: ./dev lint
        if: runner.os == 'Linux'
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test "$(./dev run --version)" = "parfocal ${GITHUB_REF_NAME#v}"

      - name: Take the signing command for Windows
        if: runner.os == 'Windows' && env.SIGN_WINDOWS == 'true'
        env:
          SETUP: ${{ secrets.WINDOWS_SIGN_SETUP }}
          COMMAND: ${{ secrets.WINDOWS_SIGN_COMMAND }}
        run: |
          bash -e -c "$SETUP"
          echo "PARFOCAL_SIGN=$COMMAND" >>"$GITHUB_ENV"
      - name: Take the certificate for macOS
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signer.p12"
          security create-keychain -p "$PASSWORD" signing.keychain
          security set-keychain-settings -t 7200 signing.keychain
          security default-keychain -s signing.keychain
          security list-keychains -d user -s signing.keychain
          security unlock-keychain -p "$PASSWORD" signing.keychain
          security import "$RUNNER_TEMP/signer.p12" -k signing.keychain -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" signing.keychain >/dev/null
          echo "PARFOCAL_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"
          if [[ -n $APPLE_ID ]]; then
            xcrun notarytool store-credentials parfocal --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM" --password "$APPLE_PASSWORD"
            echo "PARFOCAL_NOTARY=parfocal" >>"$GITHUB_ENV"
          fi
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/packages

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: tests/packages
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.runner }}
      - name: The .deb and the archive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes ./parfocal_*.deb xvfb
          mkdir "my apps"
          tar -xzf parfocal-*.tar.gz -C "my apps" --strip-components 1
          for folder in /usr "$PWD/my apps"; do
            xvfb-run --auto-servernum tests/packages/smoke.sh "$folder/bin/parfocal" "$folder/bin/parfocal-gui"
          done
          sudo apt-get remove --yes parfocal
          test ! -e /opt/parfocal
      - name: The installer and the zip
        if: runner.os == 'Windows'
        run: |
          installed=$(cygpath "$LOCALAPPDATA")/Programs/Parfocal
          mv parfocal-*-setup.exe setup.exe
          ./setup.exe //S
          unzip -q parfocal-*.zip -d "my apps"
          for folder in "$installed" "$PWD/my apps"/*; do
            tests/packages/smoke.sh "$folder/parfocal.exe" "$folder/parfocal-gui.exe"
          done
          touch "$installed/mine.txt"
          "$installed/uninstall.exe" //S
          while [[ -e $installed/parfocal.exe ]]; do sleep 1; done
          test -e "$installed/mine.txt"
      - name: The disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach parfocal-*.dmg -mountpoint disk -nobrowse
          ditto disk/Parfocal.app "my apps/Parfocal.app"
          hdiutil detach disk
          folder="$PWD/my apps/Parfocal.app/Contents/MacOS"
          tests/packages/smoke.sh "$folder/parfocal" "$folder/parfocal-gui"

  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2022, macos-15, macos-15-intel]
        python: ${{ fromJSON(github.ref_type == 'tag' && '["3.10", "3.11", "3.12", "3.13", "3.14"]' || '["3.12"]') }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip wheel . --no-deps --wheel-dir wheels
        env:
          XDG_CACHE_HOME: ${{ runner.temp }}/tools
      - name: Try it without what built it
        run: |
          rm -rf "$RUNNER_TEMP/tools"
          python -m pip install wheels/*.whl
          tests/packages/smoke.sh parfocal
          python -I tests/packages/smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}-${{ matrix.python }}
          path: wheels

  release:
    needs: [try, wheel]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum parfocal* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes parfocal* SHA256SUMS
