name: CPU

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: cpu-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.job }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {job: lint, image: "nvidia/cuda:13.0.1-devel-ubuntu24.04"}
          - {job: test, image: "nvidia/cuda:13.0.1-devel-ubuntu24.04"}
          - {job: package, image: "nvidia/cuda:13.0.1-devel-ubuntu24.04"}
          - {job: wheel, image: "nvidia/cuda:13.0.1-devel-ubuntu24.04"}
          - {job: asan, image: "debian:12"}
          - {job: aarch64, image: "debian:12"}
    container:
      image: ${{ matrix.image }}
      # The Slurm test needs namespaces of its own.
      options: --privileged --init
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory '*'
      - uses: actions/cache@v4
        if: matrix.job == 'test'
        with:
          path: data
          key: data-${{ hashFiles('datasets/manifest.toml') }}
      # For actionlint.
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.job == 'lint'
        with:
          init-shell: none
      - run: ci/hosted.sh ${{ matrix.job }}
      - uses: actions/upload-artifact@v4
        if: matrix.job == 'wheel'
        with:
          name: wheel
          path: dist/*.whl
