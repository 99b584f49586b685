# shellcheck shell=bash
# Sourced by every command-line test, whose one argument is the build folder.
set -euo pipefail

build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset GPUBENCH_NO_MANAGED

# The program under the sanitizers, on the emulated device.
gpubench() { "$build/gpubench-emulated" "$@"; }

fail() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    tail -n 40 "$scratch/out" "$scratch/err" >&2
    exit 1
}

# exits CODE COMMAND...: runs the command and keeps what it printed for the checks below.
exits() {
    local expected=$1 code=0
    shift
    "$@" >"$scratch/out" 2>"$scratch/err" || code=$?
    [[ $code == "$expected" ]] || fail "exit $code, not $expected: $*"
}

prints() { grep -qF -- "$1" "$scratch/out" || fail "standard output lacks: $1"; }
omits() { ! grep -qF -- "$1" "$scratch/out" || fail "standard output has: $1"; }
says() { grep -qF -- "$1" "$scratch/err" || fail "standard error lacks: $1"; }

# holds FILE FILTER: the jq filter is true of the JSON file.
holds() { jq -e "$2" "$1" >/dev/null || fail "not true of $1: $2"; }
