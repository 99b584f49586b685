#!/usr/bin/env bash
# Files that cannot be loaded as plug-ins, alone or together.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"

uploads '"split"'
loads() { exits 0 gpubench -c c.json --dry-run "$@"; }
refuses() {
    exits 2 gpubench -c c.json --dry-run "${@:2}"
    says "$1"
}

# make FILE SOURCE [OPTION...]: the source follows the header, and a function `idle`.
make() {
    "${compiler[@]}" -shared -fPIC "${includes[@]}" -o "$1" - "${@:3}" <<<"#include <gpubench/plugin.h>
        static cudaError_t idle(void *s, const struct gpubench_piece *p, size_t n, cudaStream_t t)
        { return cudaSuccess; }
        $2"
}
compiler=(cc -x c)
table() { echo "static const struct gpubench_copy_strategy all[] = {$1};
    GPUBENCH_PLUGIN(.copies = all, .copy_count = sizeof all / sizeof *all);"; }
mine=$(table '{.name = "mine", .copy = idle}')

refuses "./absent.so: cannot read" --plugin ./absent.so
refuses "neither a file nor a shipped plug-in" --plugin absent
refuses "not a shared object" --plugin c.json
head -c 5000 loop.so >cut.so
refuses "cut short" --plugin cut.so
make bare.so ""
refuses "lacks the symbol gpubench_plugin_v1" --plugin bare.so
make needy.so "$mine void absent(void); void call(void) { absent(); }"
refuses "undefined symbol: absent" --plugin needy.so
make empty.so "GPUBENCH_PLUGIN(.copy_count = 1);"
refuses "needs .copies with .copy_count" --plugin empty.so
make lame.so "$(table '{.name = "mine"}')"
refuses '"mine" has no' --plugin lame.so
make fatal.so "$mine __attribute__((constructor)) void die(void) { __builtin_abort(); }"
exits 3 gpubench -c c.json --dry-run --plugin fatal.so
says "fatal.so crashed (Aborted) as it was loaded"
make stuck.so "$mine __attribute__((constructor)) void stay(void) { for (;;); }"
exits 3 gpubench -c c.json --timeout 0.3 --plugin stuck.so
says "stuck.so was still loading after 300 ms"

# Another release's structs load unless they use what this one lacks.
make v2.so "const int gpubench_plugin_v2 = 1;"
refuses "newer plug-in interface" --plugin v2.so
grown() { echo "static const struct { struct gpubench_copy_strategy known; long later; }
        all[] = {{{\"a\", .copy = idle}}, {{\"b\", .copy = idle}, $1}};
    const struct gpubench_plugin gpubench_plugin_v1 = {
        sizeof gpubench_plugin_v1, sizeof *all, 0, &all->known, 2};"; }
make unused.so "$(grown 0)"
loads --plugin unused.so
prints up/count=3/size=100/from=pinned/b
make used.so "$(grown 1)"
refuses "newer plug-in interface" --plugin used.so

# One that was built with the header of release 1.1 runs.
mkdir -p 1.1/gpubench
cp "$checkout/tests/fixtures/plugin-1.1.h" 1.1/gpubench/plugin.h
for example in loop slab; do
    cc -shared -fPIC -I1.1 "${includes[@]}" -o "old-$example.so" "$checkout/examples/plugins/$example.c"
done
echo '{"benchmarks": [{"suite": "alloc", "strategies": ["slab"]}, {"suite": "copy", "strategies": ["loop"]}]}' >old.json
exits 0 gpubench -c old.json --smoke --plugin old-loop.so --plugin old-slab.so -o r.json
holds r.json '[.cases[].strategies[].verified] == [true, true]'

# refuses_row TABLE MEMBERS MESSAGE
refuses_row() {
    make row.so "static const struct gpubench_$1 all[] = {{$2}}; GPUBENCH_PLUGIN(.$1s = all, .$1_count = 1);" -w
    refuses "$3" --plugin row.so
}
kernel='.element_bytes = 4, .outputs = 1, .launch = (void *)idle'
refuses_row kernel '"k", .launch = (void *)idle' '"k" needs '
refuses_row kernel "\"k\", $kernel, .inputs = 16" 'more than 16 arrays'
refuses_row kernel "\"k\", $kernel, .tolerance = -1" 'from 0 to below 1'
refuses_row kernel "\"Stencil\", $kernel" 'already taken, by gpubench itself'
refuses_row task '"t", .run = (void *)idle' '"t" needs both '
refuses_row task '"t", .run = (void *)idle, .check = (void *)idle, .phases = {"time"}' "cannot be a phase's name"

for name in Split ceiling; do
    make taken.so "$(table "{.name = \"$name\", .copy = idle}")"
    refuses "\"$name\" is already taken, by gpubench itself" --plugin taken.so
done
refuses "already taken, by routine.so; to compare two builds" --plugin routine.so --plugin slower.so
for name in "" a/b a@base 'a\n' '\xff'; do
    make odd.so "$(table "{.name = \"$name\", .copy = idle}")"
    refuses "cannot be a strategy's name" --plugin odd.so
done

make many.so "$(table "$(printf '{.name = "s%d", .copy = idle},' {1..100})")"
exits 3 gpubench -c c.json --plugin many.so -o r.json
holds r.json '.cases[0].strategies | length == 101'
exits 0 gpubench show r.json

refuses "--against needs --plugin" --against routine.so
refuses "no --plugin has a strategy with the same name" --plugin loop.so --against routine.so
refuses "need --against" --plugin loop.so --threshold 1%
ln -s routine.so link.so
refuses "would share their code: they are the same file" --plugin routine.so --against link.so
cp routine.so same.so
loads --plugin routine.so --against same.so --only '*/mine'
prints /mine@base
prints "2 rows"

# Two builds whose routine is a library of its own.
for build_name in new old; do
    mkdir $build_name
    make $build_name/libwork.so "const char *work(void) { return \"$build_name\"; }" -Wl,-soname,libwork.so
    make $build_name/p.so "$mine const char *work(void); const char *call(void) { return work(); }" \
        -L$build_name -lwork "-Wl,-rpath,$scratch/$build_name"
done
refuses "each needs its own libwork.so" --plugin new/p.so --against old/p.so
cp new/p.so old/copy.so
refuses "both load $(realpath new/libwork.so)" --plugin new/p.so --against old/copy.so
cp new/p.so .
loads --plugin p.so --against old/copy.so
says "both builds share code that is not compared"

# In C++, the static variable of an inline function exists once in a process.
compiler=(g++ -x c++)
counting="$mine inline int &calls() { static int count; return count; } int call() { return calls()++; }"
make unique.so "$counting"
cp unique.so unique-too.so
refuses "C++ unique symbol _ZZ5callsvE5count" --plugin unique.so --against unique-too.so
make hidden.so "$counting" -fvisibility=hidden
loads --plugin unique.so --against hidden.so
