#!/usr/bin/env bash
# The package as users get it: the wheel of scripts/wheel, in a fresh environment.
set -euo pipefail
python=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

scripts/wheel "$work"
cd "$work"
"$python" -m venv --without-pip fresh
"$python" -m pip --python fresh/bin/python install --quiet --no-index gpucopy-*-cp310-abi3-manylinux*.whl

package=$(fresh/bin/python -c 'import gpucopy; print(*gpucopy.__path__)')
[[ -f $package/py.typed && -f $package/_native.pyi && ! -e $package.libs ]] # it needs no library but libc
[[ $(nm --dynamic --defined-only --just-symbols "$package/_native.abi3.so") == PyInit__native ]]

# The real runtime, with no GPU to be seen.
CUDA_VISIBLE_DEVICES='' PYTHONPATH=${package%/*} "$python" - <<'EOF'
import gpucopy, numpy, pytest

with pytest.raises(RuntimeError, match="driver|device"):
    gpucopy.copy(numpy.zeros(4), numpy.ones(4))
with pytest.raises(ValueError, match=r"dst\[0\] has shape"):
    gpucopy.copy([numpy.zeros(4)], [numpy.ones(5)])
EOF
