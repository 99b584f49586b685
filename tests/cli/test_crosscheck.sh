#!/usr/bin/env bash
# scripts/crosscheck, with stand-ins for the two programs' measurements.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# The real program reads the script's config and exports the result, whose every time is made 10 ms.
cat >"$scratch/gpubench" <<'END'
#!/usr/bin/env bash
[[ $1 == -c ]] || exec "$REAL" "$@"
"$REAL" "${@:1:$#-2}" --set size=64 -o - |
    jq '.environment.emulated = false | .cases[].strategies[].us[] = {median: 10000, low: 10000, high: 10000, rounds: [10000]}' >"${!#}"
END
cat >"$scratch/nvbandwidth" <<'END'
#!/usr/bin/env bash
[[ $CUDA_VISIBLE_DEVICES == 2 && $2 == 512 ]] && echo "SUM ${!#} $RATE"
END
chmod +x "$scratch/gpubench" "$scratch/nvbandwidth"
export GPUBENCH=$scratch/gpubench REAL=$build/gpubench-emulated CUDA_VISIBLE_DEVICES=2,3

RATE=53.00 exits 0 scripts/crosscheck "$scratch/nvbandwidth"
prints "device to device          53.69        53.00   1.013      53.69-53.69      53.00-53.00"
RATE=52.00 exits 1 scripts/crosscheck "$scratch/nvbandwidth"
prints 1.03
CUDA_VISIBLE_DEVICES=0 exits 2 scripts/crosscheck "$scratch/nvbandwidth"
says "gave no figure"
exits 2 scripts/crosscheck "$scratch"
says usage
