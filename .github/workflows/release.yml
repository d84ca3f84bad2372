# A tag such as v0.2.0 makes a draft release, with the command and a wheel for each platform.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: macos-aarch64, runner: macos-15 }
          - { platform: windows-x86_64, runner: windows-2025 }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      # On Linux this builds in a manylinux container, so both products run on older systems too.
      - name: Build the wheel
        run: pipx run 'cibuildwheel>=3,<4' python --output-dir dist
        env:
          CIBW_BUILD: cp312-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: native
          CIBW_BEFORE_ALL_LINUX: >-
            curl --proto =https --fail --silent --show-error https://sh.rustup.rs |
            sh -s -- -y --profile minimal --default-toolchain ${{ env.RUSTUP_TOOLCHAIN }}
          CIBW_ENVIRONMENT_LINUX: PATH=$HOME/.cargo/bin:$PATH
          CIBW_ENVIRONMENT_MACOS: MACOSX_DEPLOYMENT_TARGET=11.0

      - name: Fit a model with the wheel, and with its command
        run: |
          pip install dist/*.whl
          python -c 'import stannic, sys; print(stannic.Model(*sys.argv[1:]).sample())' \
            stan_models/occupancy.stan stan_models/occupancy.json
          stannic sample stan_models/occupancy.stan --data stan_models/occupancy.json --report

      - name: Pack the command
        env:
          NAME: stannic-${{ matrix.platform }}
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir "$NAME"
          cp wheel/*.data/scripts/stannic* LICENSE README.md "$NAME"
          chmod +x "$NAME"/stannic*
          tar --create --gzip --file "dist/$NAME.tar.gz" "$NAME"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
