# shellcheck shell=bash disable=SC2154
# What the tests of `import` share. Source this after common.sh.

config=$scratch/config.json
input=$scratch/input

# imports LISTS ARGUMENT...: the config holds exactly these lists, by benchmark.
imports() {
    exits 0 gpubench import "${@:2}" -o "$config"
    holds "$config" ".benchmarks | map({(.name): (.params | .sizes // .replay)}) | add == $1"
}

# refuses MESSAGE ARGUMENT...: nothing is written.
refuses() {
    exits 2 gpubench import "${@:2}" -o "$scratch/none.json"
    says "$1"
    [[ ! -e $scratch/none.json ]] || fail "a config was written"
}

# edited FILE SED_ARGUMENT...: prints the path of a changed copy.
edited() {
    sed -E "${@:2}" "$1" >"$input"
    echo "$input"
}
