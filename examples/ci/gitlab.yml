# A job for .gitlab-ci.yml. The runner needs a GPU, and gpubench on its PATH.
gpu-performance:
  tags: [gpu]
  resource_group: gpu
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    # A merged-results pipeline builds on the target branch, and only there is the first variable set.
    # Any other builds the source branch, whose base is the second.
    - >
      ci/paired-gate "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      ci/gpubench.json build/mine.so sh -c 'cmake -B build && cmake --build build --target mine'
  artifacts:
    when: always
    paths: [gate/]
    reports:
      junit: gate/gate.xml
