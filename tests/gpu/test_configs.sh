#!/usr/bin/env bash
# The awkward cases, and the driver's refusal to copy across two allocations, on a real GPU.
# GPUBENCH_NO_MANAGED is left as the caller set it. It needs no jq, which GPU machines may lack.
set -euo pipefail

gpubench=$1/gpubench
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
result=$scratch/result.json

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# A result has a line for each row.
has() { grep -qE "$1" "$result" || fail "the result lacks: $1"; }

code=0
"$gpubench" -c tests/configs/awkward.json --quiet -o "$result" || code=$?
((code != 4)) || exit 77
((code == 0)) || fail "the awkward cases exit $code"
has '"complete":true'
has '"name":"kernel","status":"ok","verified":true'
known='only for|neither side is in|needs pieces of|needs the faces|a fixed list|cannot be pinned|read-only file|needs CUDA|cannot access|switched off|this (device|platform)'
! grep '"status":"skipped"' "$result" | grep -vE "$known" || fail "those rows are skipped for no known reason"

"$gpubench" -c - --quiet -o "$result" <<'END'
{"measure": {"rounds": 1}, "benchmarks": [{"suite": "copy", "strategies": ["merged", "merged-blind"],
  "params": {"count": 2, "size": 1024, "from": "pinned", "from_layout": "separate"}}]}
END
has '"name":"merged","status":"ok","verified":true.*"copies":2[,}]'
has '"name":"merged-blind","status":"skipped","reason":"the driver refuses'
