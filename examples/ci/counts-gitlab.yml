# A job for .gitlab-ci.yml. The runner needs a GPU, which it may share, and gpubench on its PATH.
# Put your own commands in place of `make` and `make test`.
gpu-calls:
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    # Only a merged-results pipeline has the first variable.
    - git checkout --quiet "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - make
    - gpubench profile --no-advice -o gate/base.json.gz -- make test
    - git checkout --quiet "$CI_COMMIT_SHA"
    - make
    - gpubench profile --no-advice -o gate/new.json.gz -- make test
    - gpubench compare gate/base.json.gz gate/new.json.gz --format junit -o gate/counts.xml
  artifacts:
    when: always
    paths: [gate/]
    reports:
      junit: gate/counts.xml
