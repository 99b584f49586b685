#!/usr/bin/env bash
# The installed tree, the tarball and the .deb, each used from a folder that has nothing else.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

checkout=$PWD
mkdir "$scratch/elsewhere"
cd "$scratch/elsewhere"

result=$scratch/result.json
echo '{"measure": {"rounds": 1}, "benchmarks": [{"suite": "alloc", "params": {"count": [1, 2, 4]}}]}' >"$scratch/sweep.json"
exits 0 gpubench -c "$scratch/sweep.json" -o "$result"

check_tree() {
    local prefix=$1 program=$1/bin/gpubench
    exits 0 diff -r "$checkout/configs" "$prefix/share/gpubench/configs"
    exits 0 ls "$prefix"/share/{gpubench/schema/config.schema.json,man/man1/gpubench.1} \
        "$prefix"/share/{bash-completion/completions/gpubench,doc/gpubench/{LICENSE,docs/install.md,examples/plugins/loop.c}}
    exits 0 ls "$prefix/bin"
    omits emulated
    exits 0 find "$prefix"/include "$prefix"/lib*
    for file in gpucopy.h libgpucopy.{a,so.1} gpucopy-config.cmake gpucopy.pc; do prints "$file"; done

    exits 0 "$program" -c alloc --dry-run
    prints /separate
    exits 0 "$program" report "$result" -o report
    exits 0 grep -rq '<svg' report
    rm -r report

    [[ -x $build/tests/profile/subject ]] || return 0
    exits 0 "$program" profile --no-advice -o "$scratch/trace.json.gz" -- "$build/tests/profile/subject" driver
    says "subject.cu:"
}

exits 0 cmake --install "$build" --prefix "$scratch/first"
prefix="$scratch/moved elsewhere"
mv "$scratch/first" "$prefix"
check_tree "$prefix"

exits 0 cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages"
mkdir "$scratch/tarball"
exits 0 tar -xf "$scratch"/packages/gpubench-*.tar.gz -C "$scratch/tarball" --strip-components 1
check_tree "$scratch/tarball"
if command -v dpkg-shlibdeps >/dev/null; then
    exits 0 dpkg-deb --extract "$scratch"/packages/gpubench_*.deb "$scratch/deb"
    check_tree "$scratch/deb/usr"
    exits 0 dpkg-deb --field "$scratch"/packages/gpubench_*.deb Depends Recommends
    prints zlib1g
    prints libdw
    prints gnuplot
    omits cuda
fi

# The manual formats without a warning and has every option that --help has.
exits 0 groff -man -ww -Tascii -P-cbou "$prefix/share/man/man1/gpubench.1"
[[ ! -s $scratch/err ]] || fail "groff warns"
for command in run profile list show report compare history export import tune schema; do
    prints "$command"
    for option in $("$prefix/bin/gpubench" "$command" --help | grep -oE -- '--[a-z][a-z-]+'); do
        prints "$option"
    done
done

# completes EXPECTED WORD...: what the last word can become.
# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/gpubench"
completes() {
    local expected=$1 offered
    COMP_WORDS=(gpubench "${@:2}")
    COMP_CWORD=$(($# - 1))
    _gpubench gpubench "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    offered=$(printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort | paste -sd,)
    [[ $offered == "$expected" ]] || fail "${*:2} offers $offered, not $expected"
}
mkdir "my folder"
touch "my result.json"
completes report,run r
completes --device,--dry-run --d
completes --smoke -c alloc --sm
completes alloc -c allo
completes copy,custom list c
completes gbench,github export x --format g
completes gbench export x --format = gb
completes "my folder,my result.json" show my
completes "my folder" report x -o my
completes "my folder,my result.json" profile -- cat my
completes "" --seed ""
