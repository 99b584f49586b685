# As .github/workflows/gpu.yml. The runner needs a GPU, gpubench on its PATH, and one job at a time.
name: GPU performance
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: [self-hosted, linux] # and your GPU runner's own label
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the pull request as merged, and the branch that it is merged into
          submodules: recursive
      - name: Gate the pull request on its base
        run: >
          ci/paired-gate HEAD^1 ci/gpubench.json build/mine.so
          sh -c 'cmake -B build && cmake --build build --target mine'
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat gate/gate.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate/
