# As .github/workflows/gpu-counts.yml. The runner needs a GPU, which it may share, and gpubench on
# its PATH. Put your own commands in place of `make` and `make test`.
name: GPU calls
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
      - name: Record the base and the pull request
        run: |
          for build in "base $GITHUB_SHA^1" "new $GITHUB_SHA"; do
            git checkout --quiet "${build#* }"
            make
            gpubench profile --no-advice -o "$RUNNER_TEMP/${build% *}.json.gz" -- make test
          done
      - name: Fail if it allocates, copies or waits more
        working-directory: ${{ runner.temp }}
        run: gpubench compare base.json.gz new.json.gz --format markdown -o "$GITHUB_STEP_SUMMARY"
