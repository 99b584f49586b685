#!/usr/bin/env bash
# gpucopy as its users build against it: installed and moved, and from its sources.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

examples=$PWD/examples/gpucopy
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
cc=$(cached CMAKE_C_COMPILER)

exits 0 cmake --install "$build/lib" --prefix "$scratch/first"
prefix=$scratch/moved
mv "$scratch/first" "$prefix"
libraries=$(dirname "$(find "$prefix" -name libgpucopy.a)")

# The shared library exports what the header declares, and needs only the C library.
declared=$(grep -oP '^GPUCOPY_API .*?\Kgpucopy_\w+(?=\()' "$prefix/include/gpucopy.h" | sort)
exported=$(nm --dynamic --defined-only "$libraries/libgpucopy.so.1" |
    awk '$2 != "A" { sub(/@@GPUCOPY_1$/, "", $3); print $3 }' | sort)
exits 0 diff <(echo "$declared") <(echo "$exported")
exits 0 readelf --dynamic "$libraries/libgpucopy.so.1"
for needless in libcuda libstdc++ libgomp; do omits "$needless"; done

# The static one keeps to its own names, and is a good guest.
exits 0 nm --extern-only --defined-only --just-symbols "$libraries/libgpucopy.a"
! grep -vE '^(gpucopy_|gcp_|$)|\.o:$' "$scratch/out" || fail "a name could clash with the program's"
exits 0 nm --undefined-only --just-symbols "$libraries/libgpucopy.a"
! grep -xE '_?exit|abort|f?printf|f?puts|perror|signal|sigaction|GOMP.*' "$scratch/out" ||
    fail "a guest does not call that"
# resources.c alone may clear an error: that of its own cudaMalloc, if none was pending before.
exits 0 nm --undefined-only --print-file-name "$libraries/libgpucopy.a"
! grep -v ':resources\.c\.o:' "$scratch/out" | grep -w cudaGetLastError ||
    fail "a guest leaves the pending error alone"

export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags < <(pkg-config --cflags --libs gpucopy)
exits 0 "$cc" -std=c11 -pedantic -Wall -Werror "$examples/first.c" -o "$scratch/shared" "${flags[@]}"
exits 0 readelf --dynamic "$scratch/shared"
prints libgpucopy.so.1
exits 0 "$cc" "$examples/first.c" -o "$scratch/static" "${flags[@]/#-lgpucopy/-l:libgpucopy.a}"

# build_examples FOLDER TARGET CMAKE-ARGUMENT...
build_examples() {
    exits 0 cmake -S "$examples" -B "$scratch/$1" -DCMAKE_CUDA_ARCHITECTURES=75 \
        -DCMAKE_C_COMPILER="$cc" -DCMAKE_CUDA_COMPILER="$(cached CMAKE_CUDA_COMPILER)" "${@:3}"
    exits 0 cmake --build "$scratch/$1" --target "$2"
}
build_examples found halo_graph -DCMAKE_PREFIX_PATH="$prefix"
omits gpucopy-objects
build_examples fetched jagged_upload -DCMAKE_DISABLE_FIND_PACKAGE_gpucopy=ON \
    -DCMAKE_C_FLAGS=-DCUDA_API_PER_THREAD_DEFAULT_STREAM -DCMAKE_CUDA_FLAGS=--default-stream=per-thread
prints gpucopy-objects

# The project's own default stream is not the library's.
exits 0 nm --undefined-only "$(find "$scratch/fetched" -name libgpucopy.a)"
prints cudaLaunchKernelExC
omits _ptsz
