#!/usr/bin/env bash
# Python's lines, in python3 and in every version that pyenv has.
# shellcheck source=tests/profile/profiling.sh
source "$(dirname "$0")/profiling.sh"

module=$build/tests/profile/site-packages/libsubject-module.so
# Only GCC's sanitizers can be loaded into a Python that was built without them.
preload=$(ldd "$module" | awk '/libasan|libstdc\+\+/ { print $3 }' | paste -sd:)
[[ $preload == *libasan* ]] || exit 0

mkdir site-packages
echo 'def wrapped(call): call(3)' >site-packages/helper.py
script='train "é😀".py'
cat >"$script" <<'PYTHON'
import ctypes, sys, threading
sys.path.append("site-packages")
import helper
allocate = ctypes.CDLL(sys.argv[1]).allocate
def upload():
    for _ in range(5):
        allocate(100)
    helper.wrapped(allocate)
def sizes():
    yield allocate(7)
upload()
list(map(lambda _: list(sizes()), range(2)))
threads = [threading.Thread(target=upload) for _ in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
for i in range(20):
    exec(compile("allocate(1)", "made%d.py" % i, "exec"))
PYTHON

for python in python3 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.*/bin/python; do
    version=$("$python" -c 'import sys; print(sys.version_info[1])' 2>/dev/null) || continue
    ((version >= 9)) || continue
    exits 0 record trace.json env LD_PRELOAD="$preload" ASAN_OPTIONS=detect_leaks=0 PYTHONUTF8=1 \
        "$("$python" -c 'import sys; print(sys.executable)')" -B "$script" "$module"
    if ((version < 10 || version > 13)); then
        says "gives no lines"
        list trace.json
        holds sites.json '[.sites[] | select(.kind == "alloc") | .calls] | add == 46'
        continue
    fi
    list trace.json
    has_site 'train \"é😀\".py:7' cudaMalloc alloc 20 2000
    has_site 'train \"é😀\".py:8' cudaMalloc alloc 4 12
    has_site 'train \"é😀\".py:10' cudaMalloc alloc 2 14
    holds sites.json 'any(.sites[]; .function == "sizes")'
    holds sites.json '[.sites[] | select(.kind == "alloc" and (.site | startswith("made")))] | length == 20'
done
