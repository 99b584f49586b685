#!/usr/bin/env bash
# Copies under an application's conditions: what a config may ask for, and plug-ins under all of them.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

config=$scratch/config.json
result=$scratch/result.json
write_config() { echo "{\"measure\": {\"rounds\": 1}, \"benchmarks\": [{\"suite\": \"copy\", $1}]}" >"$config"; }

# Parameters that contradict each other are refused, also where there is no driver.
while IFS='|' read -r members reason; do
    write_config "$members"
    GPUBENCH_EMULATOR_DRIVER_VERSION=0 exits 2 gpubench -c "$config"
    says "$reason"
done <<'END'
"rank_by": "stall"|needs concurrent kernels
"params": {"from": "file", "to": "pinned"}|host to host
"params": {"from": "device", "to": "file"}|"file"
"params": {"from": "file", "duplex": "yes"}|cannot be combined with duplex=yes
"params": {"from": "file", "from_layout": "separate"}|cannot be combined with from_layout=separate
"params": {"from": "device", "to": "pinned", "to_pages": "fresh"}|to_pages=fresh needs to=pageable
"params": {"pieces": "changing", "from_layout": "strided"}|pieces=changing needs from_layout=shuffled
"params": {"width": 8}|"width" has no effect without "faces"
"params": {"faces": "x", "count": 8}|"faces" replaces "count"
"params": {"faces": "x", "sizes": [8]}|"faces" replaces "sizes"
"params": {"faces": "x", "to_layout": "shuffled"}|"faces" replaces "to_layout"
"params": {"faces": "x", "pieces": "changing"}|cannot be combined with pieces=changing
"params": {"faces": "x", "size": 0}|a size of 0
"params": {"faces": "all", "depth": 2, "halo": 3}|thicker than the grid
END

write_config '"strategies": ["split"], "params": {"duplex": [true, "False"]}'
exits 0 gpubench -c "$config" --dry-run
[[ $(grep -o 'duplex=[a-z]*' "$scratch/out" | xargs) == "duplex=yes duplex=no" ]] || fail "true is not yes"

# --set gives a grid's size only to a grid, and `faces` makes one of a list.
exits 0 gpubench -c quick --set width=77 --dry-run
prints "pieces/count=1000/size=1024/from=pinned/split"
prints "matrix/width=77/"
write_config '"strategies": ["3d"], "params": {"count": 9, "size": 4}'
exits 0 gpubench -c "$config" --set width=5 --set faces=y --smoke -o "$result"
holds "$result" '.cases[0] | .id == "copy/size=4/width=5/height=5/depth=4/faces=y" and .bytes == 80'
jq .config "$result" >"$config"
exits 0 gpubench -c "$config" --dry-run

# Release 1.0 recorded none of the new parameters and series. Its results still compare.
write_config '"strategies": ["split"], "params": {"count": 2}'
exits 0 gpubench -c "$config" -o "$result"
jq '.environment.emulated = false' "$result" >"$scratch/new.json"
jq '.environment.date = "2020-01-01T00:00:00Z" | .cases[] |= (del(.params["beside", "duplex", "pieces", "to_pages"],
    .verdict.gentle, .strategies[].us.cpu) | .strategies[].us.time |= (.median = 1e9 | .rounds = [1e9]))' \
    "$scratch/new.json" >"$scratch/old.json"
exits 0 gpubench compare "$scratch/old.json" "$scratch/new.json"
prints faster

# A grid beyond any memory is skipped.
write_config '"params": {"faces": "all", "width": 1e12, "height": 1e12, "depth": 1e12, "size": "1TiB"}'
exits 0 gpubench -c "$config" -o "$result"
holds "$result" 'all(.cases[].strategies[]; .reason | test("of device memory"))'

# Small blocks of the two directions may lie in one page, which only one of them can pin.
write_config '"strategies": ["register", "register-split"],
    "params": {"count": 5, "size": 300, "duplex": "yes", "from_layout": ["shuffled", "separate"]}'
exits 0 gpubench -c "$config" -o "$result"
holds "$result" '[.cases[0].strategies[].verified] == [true, true] and
    all(.cases[1].strategies[]; .verified or (.reason | test("share a page")))'

write_config '"strategies": ["loop"], "params": [
    {"count": 3, "size": 100, "beside": ["memory", "compute"], "pieces": "changing", "duplex": "yes"},
    {"count": 3, "from": "file"}, {"count": 3, "from": "device", "to": "pageable", "to_pages": "fresh"},
    {"faces": "all", "width": 3, "height": 3, "depth": 3, "size": 4}]'
exits 0 gpubench -c "$config" --plugin "$build/tests/plugins/loop.so" -o "$result"
holds "$result" '[.cases[].strategies[] | select(.verified and .us.cpu) | .us.stall != null] ==
    [true, true, false, false, false]'
