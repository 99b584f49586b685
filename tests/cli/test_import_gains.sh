#!/usr/bin/env bash
# What an import says that a change would gain, against running the made-up program with it.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

trace=$scratch/trace.json
config=$scratch/config.json

imports() {
    python3 tests/support/made_up_program.py 8 "$1" >"$trace"
    exits 0 gpubench import "$trace" -o "$config"
}

# gains KEY BEFORE AFTER: the first benchmark's figure is what the change saves, within 5% or 50 us.
gains() {
    local after
    after=$(python3 tests/support/made_up_program.py 8 "$3" | jq '.traceEvents[-1] | .ts + .dur')
    imports "$2"
    holds "$config" "def us: rtrimstr(\"us\") | tonumber;
        .benchmarks[0].traced | ((.length | us) - $after) as \$real
        | (.$1 // \"0\" | us) - \$real | fabs < 50 + 0.05 * \$real"
}

# The first read drains the GPU, which then waits for the host throughout the loop.
loop='launch(9000)
      for i in range(100): think(20); launch(5);'
gains gain "$loop copy('down', 4)" "$loop i == 99 and copy('down', 400)"
holds "$config" '.benchmarks[0] | .traced.pattern == "scalars" and .traced.bursts == 8 and (.params.sizes | length) == 100'

# A small blocking upload costs the host its lead. That shows only in the short kernels after it.
short='
      for i in range(100): think(20); launch(5)'
gains gain_async "launch(9000); copy('up', 64)$short" "launch(9000); copy('up', 64, blocks=False)$short"
holds "$config" '.benchmarks[0].traced.gain_async | rtrimstr("us") | tonumber > 10000'
# Where the host is the slower, it has no lead to lose.
gains gain_async "launch(5); think(50); copy('up', 64)$short" "launch(5); think(50); copy('up', 64, blocks=False)$short"

# Allocations cost their whole time beside an idle GPU, and nothing where a kernel hides them.
gains gain_async_most 'malloc(4096); launch(50); think(200); free()' 'launch(50); think(200)'
holds "$config" '.benchmarks[0] | .traced.pattern == "reallocations" and .baseline == "separate"'
gains gain_async_most 'launch(2000); malloc(4096, 4096 * (step + 1))' 'launch(2000)'
holds "$config" '.benchmarks[0].traced | .gain_async_most == null and .pattern == "allocations"'

# A GPU that is slow to start does not swallow what the host has gained before.
gains gain_async_most 'malloc(4096, us=3000); launch(50, late=60); wait()' 'launch(50, late=60); wait()'

gains gain 'copy("up", 5000000); launch(300)' 'copy("up", 1); launch(300)'

# Each of two waits in a row hides the other. Both get the gain of the two, which counts once.
twice() { printf "launch(9000); copy('up', 64, blocks=%s)\n copy('up', 64, 1 << 31, 1 << 41, blocks=%s)%s" "$1" "$1" "$short"; }
gains gain_async "$(twice True)" "$(twice False)"
holds "$config" '.benchmarks | length == 2 and all(.traced | .with_others == "yes" and (.together | test("^(49|50)")))'

# A burst has the program's layout, and ends where a buffer is used again.
layout() {
    imports "for i in range(12): copy('up', 100, (1 << 30) + $1, (1 << 40) + 100 * i)
             launch(5)"
    holds "$config" ".benchmarks[0].params | .to_layout == \"$2\" and . == . + $3"
}
layout '100 * i' contiguous '{from_layout: "contiguous"}'
layout '100 * i + 28 * (i // 3)' contiguous '{from_layout: "strided", run: 3, gap: 28}'
exits 0 gpubench -c "$config" --dry-run
[[ ! -s $scratch/err ]] || fail "a run and a gap do not match their fingerprint"
layout '4096 * (5 * i % 12)' contiguous '{from_layout: "shuffled"}'
layout 0 shuffled '{sizes: [100]}'
layout '100 * (i and 1 + i % 2)' contiguous '{sizes: [100, 100]}'
exits 0 gpubench -c "$config" --smoke -o "$scratch/result.json"

# The typical burst is one of those that hold the bytes.
imports "copy('up', 64000000 if step == 3 else 100); launch(5)"
holds "$config" '.benchmarks[0] | .params.sizes == [64000000] and .traced.bursts == 8'
