#!/usr/bin/env bash
# The examples of plug-ins and of CI, in a user's repository, against the installed package.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"

exits 0 cmake --install "$build" --prefix "$scratch/installed here"
export CMAKE_PREFIX_PATH="$scratch/installed here"
CUDACXX=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
CUDAToolkit_ROOT=$(dirname "$CUDACXX")/..
export CUDACXX CUDAToolkit_ROOT

cp -r "$checkout/examples/plugins" examples
exits 0 cmake -S examples -B examples/build
exits 0 cmake --build examples/build
echo '{"measure": {"rounds": 1}, "benchmarks": [{"suite": "alloc", "strategies": ["slab"]},
    {"suite": "copy", "strategies": ["loop"], "params": {"count": 5}}]}' >both.json
exits 0 "$CMAKE_PREFIX_PATH/bin/gpubench" -c layout -c examples/stage.json --set kernel=jacobi,gemv --dry-run \
    --plugin=examples/build/{jacobi,gemv,stage}.so
prints kernel=gemv/pitched
prints stage/count=100000/square
exits 0 "$CMAKE_PREFIX_PATH/bin/gpubench" -c both.json --dry-run \
    --plugin=examples/build/{loop,slab,gather}.so
prints /gather
exits 0 gpubench -c both.json --plugin=examples/build/{loop,slab}-emulated.so -o r.json
holds r.json '[.cases[].strategies[].verified] == [true, true]'
exits 0 nm --dynamic --defined-only --format=just-symbols examples/build/gather.so
[[ $(xargs <out) == "gpubench_plugin_v1 gpubench_plugin_v1_sizes" ]] || fail "a plug-in shows more than its own symbols"

# Emulated times gate nothing unless they are forced to.
cat >forced <<END
#!/usr/bin/env bash
[[ \$1 != compare ]] || set -- "\$@" --force
exec "$build/gpubench-emulated" "\$@"
END
chmod +x forced
export GPUBENCH=$scratch/forced THRESHOLD=60%

uploads '"mine"' 200 '"max_time": "20s"'
mkdir -p "my project/ci"
cp c.json "my project/ci/gpubench.json"
cd "my project"
cp "$checkout/examples/ci/paired-gate" ci/
cp "$checkout/tests/plugins/routine.c" .
echo $'build\ngate' >.gitignore
git init --quiet
commit() { git add --all && git -c user.name=test -c user.email=test@example.com commit --quiet -m "$1"; }
commit "Before there was a plug-in"
echo 'cmake_minimum_required(VERSION 3.22)
    project(mine C)
    find_package(gpubench REQUIRED)
    gpubench_add_plugin(mine NO_RUNTIME routine.c)' >CMakeLists.txt
commit "Add the plug-in"

# step FILE: runs the example's own command.
step() { bash -c "$(grep -A1 ci/paired-gate "$checkout/examples/ci/$1" | tr -d '\n')"; }

exits 5 step github.yml
says "did not build build/mine.so"
CI_MERGE_REQUEST_DIFF_BASE_SHA=0000000 exits 5 step gitlab.yml
grep -q "Nothing was compared" gate/gate.md || fail "the summary hides a missing base"

sed -i 's/EXTRA 0/EXTRA 400/' routine.c
commit "Do five times the work"
exits 1 step github.yml
grep -q "slower" gate/gate.md || fail "the summary lacks the row"

echo "A change that costs nothing" >README
commit "Add a README"
CI_MERGE_REQUEST_TARGET_BRANCH_SHA='' CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD^) exits 0 step gitlab.yml

# In a merged result, what the target branch has changed since the fork is no part of the request.
CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$(git rev-parse HEAD^) CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD~2) \
    exits 0 step gitlab.yml
holds gate/run.json ".environment.labels.base == \"$(git rev-parse HEAD^)\""
exits 0 xmllint --noout gate/gate.xml
[[ $(git worktree list | wc -l) == 1 ]] || fail "a worktree is left behind"

# Two nights of the GitHub example.
export -f gpubench
export build GITHUB_REPOSITORY=owner/project GITHUB_RUN_ATTEMPT=1 GITHUB_STEP_SUMMARY=$scratch/summary.md
for night in 1 2; do
    for command in 'gpubench -c' 'gpubench history'; do
        HOME=$scratch GITHUB_SHA=c$night GITHUB_RUN_ID=$night exits 0 \
            bash -c "$(grep -A1 "$command" "$checkout/examples/ci/github.yml" | tr -d '\n')"
    done
done
grep -q "2 runs of" trends/index.html || fail "the page lacks a night"
grep -q "No lasting change" "$GITHUB_STEP_SUMMARY" || fail "the summary lacks the history"
