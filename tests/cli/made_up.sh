# shellcheck shell=bash
# Result files with made-up times. Source this after common.sh.

# made_up FILE [FILTER]: a result of four rows, changed by a jq filter. The filter may use
# row(NAME), which selects that row, and scale(FACTOR), which multiplies the times of what it is given.
made_up() {
    jq -n '
        def times($us): {us: {time: {median: $us, low: ($us * 0.998), high: ($us * 1.002),
                                     rounds: [1, 1.001, 0.999, 1.002, 0.998, 1 | . * $us]}}};
        def ran($name; $us): {$name, status: "ok", verified: true, counters: {copies: 1}} + times($us);
        def row($name): .cases[].strategies[] | select(.name == $name);
        def scale($factor): .us |= walk(if type == "number" then . * $factor else . end);
        {format: "gpubench-result", version: 1, complete: true,
         environment: {gpu: "Made-up GPU", date: "2026-01-01T00:00:00Z", driver: "570.1", labels: {}},
         cases: [{id: "rows/count=1000", benchmark: "rows", suite: "copy", rank_by: "time",
                  params: {count: 1000, from: "pinned"}, bytes: 1024000, ceiling: times(1000),
                  strategies: [ran("split"; 90000), ran("kernel"; 1100)],
                  verdict: {baseline: "split", winners: ["kernel"]}},
                 {id: "buffers", benchmark: "buffers", suite: "alloc", rank_by: "time",
                  params: {size: 4096}, bytes: 409600, ceiling: null,
                  strategies: [ran("separate"; 260), ran("pool"; 130)]}]}
        | '"${2:-.}" >"$1"
}
