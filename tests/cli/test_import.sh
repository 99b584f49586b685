#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/importing.sh
source "$(dirname "$0")/importing.sh"

pytorch=tests/fuzz/seeds/trace/pytorch.json
nsys=tests/fuzz/seeds/table/nsys.csv

whole='{"pinned-to-device": [1000, 3000, 5], "device-to-pageable": [7],
        "allocations": [512, 2048, -1, 256, -2, 1024]}'
imports "$whole" $pytorch
holds "$config" '.benchmarks[] | select(.name == "device-to-pageable").params | .from == "device" and .to == "pageable"'
prints "2,560  alive at the peak; 2 not freed"
for omission in "1 event on other devices" "1 peer copy" "1 copy with no size" "unknown memory" \
    "1 copy from host to host" "not in CUDA device memory" "1 free with no allocation" "no call stacks"; do
    prints "$omission"
done

exits 0 gpubench -c "$config" --smoke -o "$scratch/result.json"
holds "$scratch/result.json" '[.cases[] | any(.strategies[]; .verified)] == [true, true, true]'

gzip -c $pytorch >"$scratch/packed.csv"
imports "$whole" "$scratch/packed.csv"
imports "$whole" - <"$scratch/packed.csv"
imports "$whole" "$(edited $pytorch -e '1s/^/\xEF\xBB\xBF/' -e 's/$/\r/')"
imports "$whole" "$(edited $pytorch -e '1s/.*/[/' -e "\$s/.*/,]/")"
exits 0 gpubench import $pytorch
holds "$scratch/out" '.title == "Imported from pytorch.json"'
says "Benchmarks in the config"

imports '{"device-to-device": [64]}' $pytorch --device 1
imports '{"pinned-to-device": [1000, 3000], "device-to-pageable": [7]}' $pytorch --from 100us --to 0.4ms
imports '{"pinned-to-device": [1000, 1000], "device-to-pageable": [7]}' $pytorch --from 50us --to 450us --budget 2kB
prints "cut to fit --budget"
imports '{"pinned-to-device": [600], "device-to-pageable": [7]}' $pytorch --from 50us --to 450us --budget 600

refuses "--device picks one of 0, 1" $pytorch --device 7
refuses "the trace lasts 1.10 ms" $pytorch --from 1s
refuses "--to must be later" $pytorch --from 2s --to 1s
refuses '--from: "2" is not a time' $pytorch --from 2
refuses "nothing to import: left out 7 copies with no size" \
    "$(edited $pytorch -e '/\[memory|PtoP|DtoD/d' -e 's/"bytes"/"b"/')"
refuses "line 19: the trace ends too early" "$(edited $pytorch "\$d")"
refuses "text after the end" "$(edited $pytorch "\$a{}")"
refuses "the event at line 2: 1.5 cannot be a copy's size" "$(edited $pytorch 's/3000/1.5/')"
refuses '"traceEvents" is missing' "$(edited $pytorch 's/traceEvents/events/')"
head -c -9 "$scratch/packed.csv" >"$input"
refuses "the gzip data is cut short" "$input"
refuses "cannot read" "$scratch/absent"
refuses "cannot read" "$scratch"
cp $pytorch "$input"
exits 2 gpubench import "$input" -o "$input"
# shellcheck disable=SC2094 # that is the mistake
exits 2 gpubench import - -o "$input" <"$input"
says "would replace a trace"
cmp -s $pytorch "$input" || fail "the trace was replaced"

cp $pytorch "$scratch/"$'"\e\xFF.json'
imports "$whole" "$scratch/"$'"\e\xFF.json'
holds "$config" '.title == "Imported from \"\u001b?.json"'
omits $'\e'

# Of these throughputs only the first and the third fit their sizes, and can refine them.
table='{"pageable-to-device": [4000, 1049000], "device-to-pinned": [5, 250000]}'
imports "$table" $nsys
prints "rounds 4 sizes to 1,000 bytes"
imports '{"pageable-to-device": [4000, 1049000], "device-to-pinned": [250000]}' "$(edited $nsys 's/Throughput/Rate/')"
prints "1 event whose size is zero or was rounded to zero"
imports "$table" "$(edited $nsys -e '1i[1/2] A "notice, above' -e 's/$/\r/' -e 's/,,/,None,/g')"
imports "$table" "$(edited $nsys -e 's/,/;/g' -e 's/([0-9])\.([0-9])/\1,\2/g' -e "\$a;;;")"
imports "$table" "$(edited $nsys -e '/kernel/!s/[^,]+/ "&"/g' -e 's/, int/,\n""int""/')"
imports "$table" "$(edited $nsys -e '/kernel/d' -e 's/(.*),(.*)/\2,\1/' -e 's/,/\t/g')"
imports '{"pageable-to-device": [4, 1074], "device-to-pinned": [256]}' "$(edited $nsys 's/Bytes .MB./bytes (KiB)/')"
imports '{"pinned-to-device": [4000, 1049000], "device-to-pinned": [5, 250000]}' --host pinned \
    "$(edited $nsys 's/MemKd//g')"
imports '{"device-to-device": [2000000]}' $nsys --device 1
imports '{"pageable-to-device": [1049000]}' $nsys --from 1us --to 2us

refuses 'line 3: Bytes: "1,049" is not a plain number' "$(edited $nsys 's/1\.049/"1,049"/')"
refuses "line 3: 13 cells, but the header has 12" "$(edited $nsys 's/1\.049/1,049/')"
refuses "line 2: 0.004 cannot be a copy's size" "$(edited $nsys 's/Bytes .MB./Bytes/')"
refuses 'the unit of "Bytes (Mbit)" is not known' "$(edited $nsys 's/\(MB\)/(Mbit)/')"
refuses 'no "Bytes" column' "$(edited $nsys 's/Bytes/Total/')"
refuses 'line 9: the row has a source and a destination' "$(edited $nsys '9s/memcpy/move/')"
refuses 'line 9: the row is cut short' "$(edited $nsys '9s/-Device]//')"
refuses "line 4: a quote is not closed" "$(edited $nsys 's/int\)"/int)/')"
printf '%1048577s' x >"$input"
refuses "line 1: longer than the limit of 1 MiB" "$input"
printf '[{"name": "[memory]"%1048577s}]' "" >"$input"
refuses "the event at line 1: longer than the limit of 1 MiB" "$input"
iconv -t UTF-16 $nsys >"$input"
refuses "UTF-16" "$input"
refuses "neither a PyTorch profiler trace nor" "$0"
refuses "the file is empty" /dev/null

seq 0 100000 | sed -e '1iName,Bytes,SrcMemKd,DstMemKd' -e 's/.*/[CUDA memcpy DtoD],1&,Device,Device/' >"$input"
exits 0 gpubench import "$input" -o "$config" --budget 1T
holds "$config" '.benchmarks[0].params.sizes | length == 100000 and last == 199999'
prints "the first 100,000"
