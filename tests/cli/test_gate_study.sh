#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh

made_up "$scratch/a.json"
made_up "$scratch/b.json" 'row("pool") |= scale(1.5)'
GPUBENCH=$build/gpubench-emulated exits 0 scripts/gate-study "$scratch"/{a,b}.json
prints 'False alarms: 1 of 2 (50%)'
prints 'Any row x 1.20, caught: 7 of 8 (87.5%)'
prints 'bound by allocator: 3 of 4 (75%)'
prints 'buffers/pool: 1 of 2'
prints 'bandwidth x 1.10, caught: 2 of 2 (100%)'
