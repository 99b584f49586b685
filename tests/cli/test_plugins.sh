#!/usr/bin/env bash
# Plug-ins at work: where their rows run, and what becomes of those that cheat or err.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"

names='[.cases[0].strategies[].name]'

# A plug-in that the config does not name joins it, and the result says what was loaded.
uploads '"split"'
exits 0 gpubench -c c.json --plugin loop.so --plugin "$scratch/routine.so" -o r.json
holds r.json "$names"' == ["split", "loop", "mine"] and all(.cases[0].strategies[]; .verified)'
holds r.json '.cases[0].strategies[1].summary == "One cudaMemcpyAsync per piece"'
holds r.json '.environment.plugins[0] == {path: "loop.so", base: false, sha256: "'"$(sha256sum <loop.so | cut -c-64)"'"}'
holds r.json '.environment.command | endswith("gpubench -c c.json --plugin loop.so --plugin routine.so")'
exits 0 gpubench show r.json
prints mine
exits 0 gpubench -c c.json --plugin loop.so --only '*/loop' --dry-run
prints "1 row in 1 case"

# It joins every benchmark, also where another takes it by default. If it runs nowhere, that is said.
exits 0 gpubench -c copy --only up --plugin loop.so --dry-run
prints /loop
exits 0 gpubench -c c.json --plugin slab.so --dry-run
says 'slab.so has no row in this run, which selects no "slab" in the suite alloc'

# A config loads no code.
uploads '"loop"'
exits 2 gpubench -c c.json -o r.json
says 'unknown strategy "loop"'
exits 2 gpubench -c c.json --plugin loop.so -o loop.so
says "a plug-in"

echo '{"measure": {"rounds": 1}, "benchmarks": [{"suite": "alloc", "strategies": ["single"],
    "params": [{"count": 5, "size": 300, "work": "add"}, {"sizes": [1, 2]}]}]}' >a.json
exits 0 gpubench -c a.json --plugin slab.so -o r.json
holds r.json '.cases[0].strategies[1] | .verified and .counters.reserved_bytes >= 1500'
holds r.json '.cases[1].strategies[1] | .status == "skipped" and .reason == "only for buffers of one size"'

echo '{"measure": {"rounds": 1}, "benchmarks": [{"suite": "alloc", "strategies": ["only-heap", "only-pinned", "only-device"],
    "params": {"count": 2, "size": 300, "memory": ["device", "pinned"]}}]}' >a.json
exits 3 gpubench -c a.json --plugin unsound.so -o r.json
holds r.json '[.cases[].strategies[].verified] == [false, false, true, false, true, false]'
says "buffer 1 is pageable memory, not pinned"

uploads '"honest", "declines"'
exits 0 gpubench -c c.json --plugin unsound.so -o r.json
holds r.json '[.cases[0].strategies[] | .reason] == [null, "not for pieces of 100 bytes"]'

# caught STRATEGY REASON: in one round, and in a smoke run too.
caught() {
    uploads "\"honest\", \"$1\""
    for how in --seed=2 --smoke; do
        exits 3 gpubench -c c.json --plugin unsound.so -o r.json $how
        says "/$1 failed: $2"
        holds r.json '[.cases[0].strategies[].verified] == [true, false]'
    done
}
caught remembers "wrong data"
caught peeks "wrong data: a byte that changed"
caught strays "wrong data"
caught lingers "it leaves"
caught sorts "it changed the list"
caught forgets "wrong data: at offset 0 of piece 2"
# shellcheck disable=SC2016 # the backquotes are text
caught errs '`copy` of unsound.so returned: invalid argument'

# The harm to a changing list ends with the strategy that did it.
uploads '"split", "honest", "sorts"' 3 '"rounds": 8'
exits 3 gpubench -c c.json --plugin unsound.so --set pieces=changing --set to_layout=shuffled \
    --set from_layout=contiguous -o r.json
holds r.json '[.cases[0].strategies[].verified] == [true, true, false]'

# The shipped plug-in is found by name. Its kernels are for a real GPU.
if [[ -e $build/lib/gpubench/cub.so ]]; then
    uploads '"split"'
    exits 0 gpubench -c c.json --plugin cub -o r.json
    holds r.json '.cases[0].strategies[1] | .name == "cub" and (.reason | test("real GPU"))'
fi

# The real program gives the CUDA runtime to a plug-in that links none.
exits 0 "$build/gpubench" -c c.json --plugin loop.so --dry-run
prints /loop
