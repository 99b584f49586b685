#!/usr/bin/env bash
# gpubench-build-plugin, installed and moved. Neither PyTorch nor RMM is needed: the compiler is a
# stand-in that checks what it is given.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
cd "$scratch"
exits 0 cmake --install "$build" --prefix first
mv first 'moved elsewhere'
script=$PWD/'moved elsewhere'/bin/gpubench-build-plugin

cat >nvcc <<'END'
#!/usr/bin/env bash
printf '%s\n' "$@" >arguments
for argument; do
    case $argument in
    *.cu) [[ -f $argument && -f ${argument%/*}/allocator.h ]] || exit 1 ;;
    */include) [[ -d $argument ]] || exit 1 ;;
    esac
done
touch "${@: -1}"
END
chmod +x nvcc
export CUDACXX=$PWD/nvcc PYTHONPATH=$PWD/'my packages' CONDA_PREFIX=
mkdir -p 'my packages'/{librmm/{include/{rapids,rmm/mr},lib64},rapids_logger/{include,lib64},torch/include/ATen/core}
touch 'my packages'/{librmm/{__init__.py,include/rmm/mr/pool_memory_resource.hpp},torch/{__init__.py,include/ATen/core/CachingHostAllocator.h}}

exits 2 "${script%/*}/gpubench" -c alloc --plugin rmm
says 'run: gpubench-build-plugin rmm'
exits 0 "$script" rmm
prints 'gpubench -c alloc --plugin rmm'
exits 0 ls 'moved elsewhere/lib/gpubench/rmm.so'
for folder in librmm/{include/rapids,lib64} rapids_logger/{include,lib64}; do
    grep -qxF "$(realpath "$PYTHONPATH/$folder")" arguments || fail "the compiler is not told of $folder"
done
exits 0 "$build/gpubench-build-plugin" --help

exits 2 "$script" torch
says 'was built without CUDA'
exits 2 "$script" rmm .
says 'has no include/rmm'
PYTHON=false exits 2 "$script" rmm
says 'has no package'
CUDACXX=false exits 2 "$script" rmm
says 'does not build against'
exits 2 "$script" jax
says usage
