# As .github/workflows/gpu.yml. The runner needs a GPU, gpubench on its PATH, and one job at a time.
name: GPU performance
on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
permissions:
  contents: read
jobs:
  gate:
    if: github.event_name == 'pull_request'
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

  # The results stay in the runner's home folder, so give this job a label that only one machine has.
  nightly:
    if: github.event_name == 'schedule'
    runs-on: [self-hosted, linux]
    outputs:
      page: ${{ steps.page.outcome }}
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - run: cmake -B build && cmake --build build --target mine
      - name: Measure
        run: >
          gpubench -c ci/gpubench.json --plugin build/mine.so --label commit="$GITHUB_SHA"
          -o "$HOME/nightly/$GITHUB_REPOSITORY/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.json"
      - name: Look for steps
        if: ${{ !cancelled() }}
        run: >
          gpubench history "$HOME/nightly/$GITHUB_REPOSITORY"/*.json -o trends
          --format markdown >>"$GITHUB_STEP_SUMMARY"
      - id: page
        if: ${{ !cancelled() && hashFiles('trends/index.html') != '' }}
        uses: actions/upload-pages-artifact@v3
        with:
          path: trends/

  # This replaces the repository's Pages site, which may be public even if the repository is not. It
  # needs "GitHub Actions" as the source in Settings > Pages.
  publish:
    needs: nightly
    if: ${{ !cancelled() && needs.nightly.outputs.page == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
