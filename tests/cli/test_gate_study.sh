#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh

export GPUBENCH=$build/gpubench-emulated
made_up "$scratch/a.json" '.cases[0].params += {from: "device", to: "device"}'
jq '(.cases[1].strategies[1].us.time.rounds[], .cases[1].strategies[1].us.time.median) *= 1.5' \
    "$scratch/a.json" >"$scratch/b.json"
exits 0 scripts/gate-study "$scratch"/{a,b}.json
prints 'False alarms: 1 of 2 (50%)'
prints 'Any row x 1.30, caught: 5 of 8 (62.5%)'
prints 'bound by host: 3 of 6' # where two of the three are slower, the machine is in doubt
prints 'buffers/pool: 1 of 2'
prints 'device x 1.10, caught: 2 of 2 (100%)'
exits 0 scripts/gate-study --baselines 1 "$scratch"/{b,a}.json
prints 'False alarms: 0 of 1'
exits 2 scripts/gate-study --baselines 2 "$scratch"/{a,b}.json
