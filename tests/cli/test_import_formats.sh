#!/usr/bin/env bash
# Two steps of one made-up application, as each profiler would write them.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/importing.sh
source "$(dirname "$0")/importing.sh"

traces=$scratch/traces
python3 tests/support/made_up_traces.py "$traces" 2
cd "$traces"

rest='"device-to-pageable": [4], "device-to-device": [64]'
copies='"pageable-to-device": [24, 1048580], "pinned-to-device": [4000004], '$rest
uploads='[24, 1048580, 4000004]'
heap='"allocations": [512, 2048, -1, -2, 512, 2048, -3, -4]'
with_reads=${copies/'[4]'/[4, 4]} # PyTorch's operator shows that both are reads of one loop
buffer='"allocations": [4096]'

# traced NAME OBJECT: that benchmark's figures include these, with times in microseconds.
traced() {
    holds "$config" ".benchmarks[] | select(.name == \"$1\").traced
                     | map_values(tostring | rtrimstr(\"us\") | if test(\"^[0-9.]+$\") then tonumber else . end) | . == . + $2"
}

is_unedited() {
    exits 0 gpubench -c "$1" --dry-run
    ! grep -F "after the import" "$scratch/err" || fail "$1 passes for edited"
}

# changed SQL: prints the path of a changed copy of the export.
changed() {
    cp nsys.sqlite "$input"
    python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])' "$input" "$1"
    echo "$input"
}

# pickled EXPRESSION: prints the path of its pickle.
pickled() {
    python3 -c "import os, pickle, sys; pickle.dump($1, sys.stdout.buffer)" >"$input"
    echo "$input"
}

# A kernel hides half of each pinned upload. The pageable ones block.
has_every_figure() {
    traced pageable-to-device '{length: 2000, calls: 4, bursts: 2, bytes: 2097208, host: 260,
                                time: 204, exposed: 204, steps: 2, step_time: 102, step_exposed: 102}'
    traced pinned-to-device '{time: 400, exposed: 200, step_exposed: 100}'
    holds "$config" '.benchmarks | map({(.name): .baseline}) | add | . == . + {
        "pageable-to-device": "split-sync", "pinned-to-device": "split",
        "device-to-pageable": "split-sync", "device-to-device": "split"}'
}

imports "{$with_reads, $heap}" pytorch.json
has_every_figure
traced pageable-to-device '{language: "pytorch"}'
traced device-to-pageable '{pattern: "scalars"}'
holds "$config" '.benchmarks[0].site == "data.py:7 (load, aten::to)"'
grep -qE 'pinned-to-device +2 +8,000,008 +400 us +20.0 +20.0% +20.0%' "$scratch/out" || fail "no totals"
prints "2 steps of 1.00 ms"
exits 0 gpubench -c "$config" --smoke --set to_layout=contiguous -o "$scratch/result.json"
prints "data.py:7 (load, aten::to): no advice"
holds "$scratch/result.json" '.config.benchmarks[1].traced.exposed == "200us"'
exits 0 gpubench -c "$config" --smoke --only '*/split' --set to=device -o "$scratch/result.json"
omits "What to change"
exits 0 gpubench -c "$config" --smoke --only '*/split' --set duplex=yes -o "$scratch/result.json"
omits "What to change"

# A hand edit drops "traced" too. Spelling, order and layouts are no edit.
first='.benchmarks[0]'
for edit in '.sizes[0] += 1' '.sizes |= reverse' '.from = "pinned"' '.from = ["pageable", "pinned"]' \
    '{from: .to, to: .from, sizes}' '.duplex = "yes"' 'del(.sizes)' '[., .sizes = [8]]'; do
    jq "$first.params |= ($edit)" "$config" >"$input"
    exits 0 gpubench -c "$input" --dry-run
    says "$(jq -r "$first.name" "$config"): its \"params\" were changed after the import"
done
exits 0 gpubench -c "$input" --smoke --only '*/split' -o "$scratch/result.json"
holds "$scratch/result.json" '.config.benchmarks | .[0].traced == null and .[1].traced != null'
jq -S "$first.params |= (.sizes |= map(\"\(.) B\") | .from |= [ascii_upcase] | .to_layout = \"strided\")" "$config" >"$input"
is_unedited "$input"
jq "$first |= (del(.traced.fingerprint) | .params.sizes = [8])" "$config" >"$input" # as release 1.1 wrote it
is_unedited "$input"
jq '.measure = {rounds: 1}' "$config" >"$input"
exits 0 gpubench -c "$input" --only 'pageable-to-device/*/split' --set to_layout=strided,separate -o "$scratch/result.json"
jq .config "$scratch/result.json" | is_unedited -
# Stored configs hold it, so it must not change.
holds "$scratch/result.json" '.config.benchmarks[0].traced.fingerprint == 274594140'

exits 0 gpubench import pytorch.json --from 985us -o "$config"
traced pageable-to-device '{length: 1005, time: 102, steps: 1}'

imports "{$with_reads}" pytorch-2021.json
has_every_figure
prints "8 allocations and frees without addresses"
for field in Bytes "Device Type"; do
    imports "{$with_reads}" "$(edited pytorch.json "s/\"$field\"/\"Other\"/g")"
    prints 'allocations and frees with no "Bytes" or no "Device Type"'
done
imports "{$with_reads, $heap}" "$(edited pytorch.json 's/blend/\\q/')"
prints "2 events other than a copy"

imports "{${with_reads/pinned-to-device/pageable-to-device-2}, $heap}" pytorch-rocm.json
prints "host memory is pageable in 8 copies"
prints "--host pinned"
exits 0 gpubench import pytorch-rocm.json --host pinned -o "$config"
holds "$config" '[.benchmarks[].name | select(test("pinned"))] | length == 3'
exits 0 gpubench import "$(edited pytorch-rocm.json 's/"kind"/"k"/')" -o "$config"
grep -qE 'device-to-device +6 +184 ' "$scratch/out" || fail "small copies are not named after the GPU's side"
refuses "--host" pytorch-rocm.json --host locked

chmod a-w nsys.sqlite
before=$(cksum ./*)
imports "{$copies, $buffer}" nsys.sqlite
has_every_figure
[[ $(cksum ./*) == "$before" ]] || fail "the export or its folder was changed"
chmod u+w nsys.sqlite
gzip -c nsys.sqlite | imports "{$copies, $buffer}" -
# Its unpacked copy has no name that an interruption could leave behind.
mkdir unpacked
(cat nsys.sqlite && head -c 1M /dev/zero && ls -A unpacked >names) | TMPDIR=unpacked imports "{$copies, $buffer}" -
[[ -e names && ! -s names ]] || fail "the copy has a name while it is written"
cp nsys.sqlite "file:a?b"
imports "{$copies, $buffer}" "file:a?b"
imports "{$copies}" nvprof.sqlite
# SQLite would leave a log beside a file that a browser has switched to one.
mkdir logged
mv "$(changed "PRAGMA journal_mode = WAL")" logged/%41.sqlite
imports "{$copies, $buffer}" logged/%41.sqlite
gzip -c logged/%41.sqlite | imports "{$copies, $buffer}" -
gzip -c logged/%41.sqlite | TMPDIR=logged imports "{$copies, $buffer}" -
[[ $(ls logged) == %41.sqlite ]] || fail "files were left beside the export"
memcpy=CUPTI_ACTIVITY_KIND_MEMCPY
imports "{\"pageable-to-device\": $uploads, $rest}" \
    "$(changed "ALTER TABLE $memcpy DROP srcKind; DROP TABLE StringIds; DROP TABLE NVTX_EVENTS")"
imports '{"allocations": [4096], "managed": null}' \
    "$(changed "UPDATE $memcpy SET copyKind = CASE bytes WHEN 64 THEN 10 WHEN 4 THEN 12 WHEN 24 THEN 0 WHEN 4000004 THEN 11 ELSE 3 END")"
prints "2 peer copies from one GPU to another"
prints "4 copies of managed, array or unknown"
traced managed '{pattern: "migrations", calls: 2, bytes: 8000008, time: 400, back_calls: 2, back_bytes: 8}'
holds "$config" '.benchmarks[] | select(.suite == "managed").params.width == 1000001'
is_unedited "$config"
exits 0 gpubench -c "$config" --smoke -o "$scratch/result.json"
# A trace of calls alone still has its allocations.
imports "{$buffer}" "$(changed "DROP TABLE $memcpy; CREATE VIEW $memcpy AS
    WITH RECURSIVE endless(start, bytes, copyKind) AS (SELECT 1, 1, 1 UNION ALL SELECT * FROM endless)
    SELECT * FROM endless")"
prints "10 copies with no record from the GPU"
imports '{"allocations": [1048576]}' "$(changed "DROP TABLE $memcpy; DROP TABLE CUDA_GPU_MEMORY_USAGE_EVENTS")"
prints "the size is assumed"
prints "--cuda-memory-usage"
refuses "it has no copy or allocation" "$(changed "DROP TABLE $memcpy; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME")"
refuses "not an Nsight Systems export" "$(changed "DROP TABLE $memcpy; DROP TABLE StringIds")"
refuses "$memcpy has no column \"bytes\"" "$(changed "ALTER TABLE $memcpy DROP bytes")"
refuses "$memcpy: row 1: -1 cannot be a copy's size" "$(changed "UPDATE $memcpy SET bytes = -1")"
head -c -1 nsys.sqlite >"$input"
refuses "the database is cut short" "$input"
{ head -c -1024 nsys.sqlite && printf '%1024s' ""; } >"$input"
refuses "the database is damaged" "$input"

# Without the calls, all that shows of the host is the pause between two copies.
for table in nsys.csv nsys.txt; do
    imports "{$copies}" $table
    omits rounds
    traced pageable-to-device '{time: 204, exposed: 204, idle: 56}'
    traced pinned-to-device '{time: 400, exposed: 200}'
    prints "whether a copy blocks"
    imports "{$copies}" "$(edited $table -e 's/ *$/\r/' -e 's,MB/s,MBps,' -e 's/,,/,None,/')"
done
refuses "line 6: the row is not aligned" "$(edited nsys.txt 's/^ *([0-9])/\1/')"
refuses "line 7: the row is cut short" "$(edited nsys.txt -e '7s/Device.*//' -e "8,\$d")"
# Where the name comes first, a whole name does not show that the row is whole.
for rows in 'Name,Bytes,Device\n[CUDA memcpy DtoD],4096,0' \
    'Name                Bytes  Device\n------------------  -----  ------\n[CUDA memcpy DtoD]  4096   0'; do
    printf %b "$rows" >"$input"
    imports '{"device-to-device": [4096]}' "$input"
    printf %b "${rows%96*}" >"$input"
    refuses "the file is cut short" "$input"
done
imports "{\"pageable-to-device\": $uploads, $rest}" nvprof.csv
traced pageable-to-device '{time: 604, exposed: 404}'
imports "{\"pinned-to-device\": $uploads, $rest}" \
    "$(edited nvprof.csv -e 's/"Name"/&,"SrcMemType"/' -e 's/HtoD]"/&,"Pinned"/')"
imports '{"pageable-to-device": [24]}' "$(edited nvprof.csv -e 's/KB/GB/' -e '5s/0.023438/0.000000/' -e "6,\$d")"
refuses "line 4: expected nvprof's row of units" "$(edited nvprof.csv 4d)"
refuses "line 5: the row has a size" "$(edited nvprof.csv '5s/\[CUDA//')"
refuses "--print-gpu-trace --csv" "$(edited nvprof.csv 's/[",]/ /g')"

for snapshot in snapshot.pickle snapshot-2.pickle; do
    imports "{$heap, \"out-of-memory\": [512, 2048, -1, -2, 512, 2048, -3, -4, 1073741824]}" $snapshot
    prints "device 1"
done
python3 "$OLDPWD/tests/support/made_up_traces.py" long 1000 snapshot.pickle
exits 0 gpubench import long/snapshot.pickle -o "$config"
holds "$config" '.benchmarks[0].params.replay | length == 4000 and last == -2000'
imports '{"allocations": [7]}' "$(pickled '{"device_traces": [[{"action": "alloc", "addr": 1, "size": 7}]]}')"
refuses "would import or call code (opcode STACK_GLOBAL)" "$(pickled '{"device_traces": [[os.getcwd]]}')"
for opcode in c R b i o '\x81' '\x92' '\x82' '\x83' '\x84' P Q; do
    printf '\x80\x02%b.' "$opcode" >"$input"
    refuses "would import or call code" "$input"
done
refuses "not a PyTorch memory snapshot" "$(pickled '{"weights": {"device_traces": []}}')"
refuses "_record_memory_history" "$(pickled '{"segments": [], "device_traces": [[]]}')"
refuses 'an event has no valid "size"' "$(pickled '{"device_traces": [[{"action": "alloc", "addr": 1}]]}')"
head -c -1 snapshot.pickle >"$input"
refuses "the pickle is cut short" "$input"
printf '\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f' >"$input"
refuses "the pickle is cut short" "$input"
printf '\x80\x04Nr\xff\xff\xff\xff.' >"$input"
refuses "the pickle is damaged" "$input"
{ printf '\x80\x04' && printf '%200000s' "" | tr ' ' ']'; } >"$input"
refuses "nested too deeply" "$input"

printf 'NVIDIA Tegra Profiler Report\0' >"$input"
refuses "nsys export --type sqlite" "$input"
echo '[{"Start (ns)": 1, "Bytes (MB)": 0.5, "Name": "[CUDA memcpy Host-to-Device]"}]' >"$input"
refuses "Nsight Systems as JSON; \`nsys export" "$input"
printf '\n\x90\x03\x08\x01\x12\x0d/device:GPU:0\0' >"$input"
refuses "(xplane.pb)" "$input"
echo '{"traceEvents": [{"name": "process_name", "args": {"name": "/job:a/device:GPU:0"}}]}' >"$input"
refuses "a TensorFlow or JAX timeline" "$input"
