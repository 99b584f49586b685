# shellcheck shell=bash
# Sourced by the scripts that build: moves to the repository's root, and gets what a build needs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}

say() { echo "${0##*/}: $*" >&2; }

die() {
    say "$*"
    exit 1
}

have() { command -v "$1" >/dev/null; }

# need_packages NAME...: installs those that are missing of these Debian packages and the build's own.
# Where it cannot, it names them and goes on, since they may have been installed some other way.
need_packages() {
    local wanted=(gcc g++ make cmake git libcjson-dev libdw-dev libelf-dev libmd-dev libsqlite3-dev
        libutf8proc-dev zlib1g-dev "$@")
    local package missing=() as_root=()
    if ! have apt-get; then
        say "this is not Debian or Ubuntu; install your system's equivalents of: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        have "${package%-nox}" ||
            [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || as_root=(sudo)
    local install=("${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}")
    say "installing what is missing: ${install[*]}"
    if ! { "${as_root[@]}" apt-get update -qq && DEBIAN_FRONTEND=noninteractive "${install[@]}"; } >&2; then
        say "could not install them; trying without"
    fi
}

# fetch NAME PACKAGE...: puts conda-forge's packages into .toolkit/NAME. Fails if there is no conda.
fetch() {
    local folder=$PWD/.toolkit/$1 conda
    for conda in micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}"; do
        have "$conda" || continue
        say "fetching ${*:2} from conda-forge into .toolkit/$1"
        rm -rf "$folder"
        (quietly "$conda" create --yes --prefix "$folder" --override-channels \
            --channel conda-forge "${@:2}") && return
    done
    return 1
}

# fetch_toolkit VERSION: puts that CUDA compiler and runtime into .toolkit/VERSION, unless they are
# there. The NVTX headers come apart: any release of them serves, and old ones are not always on offer.
fetch_toolkit() {
    local nvtx=(.toolkit/"$1"/targets/*/include/nvtx3)
    [[ -x .toolkit/$1/bin/nvcc && -d ${nvtx[0]} ]] || {
        fetch "$1" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-static &&
            fetch nvtx cuda-version=13.0 cuda-nvtx-dev &&
            cp -r .toolkit/nvtx/targets/*/include/nvtx3 .toolkit/"$1"/targets/*/include/
    }
}

# CUDA 13 needs driver 580 and compute capability 7.5.
fitting_toolkit() {
    { nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null || true; } |
        awk -F, '/^[0-9]/ && ($1 + 0 < 580 || $2 + 0 < 7.5) { old = 1 } END { print old ? "12.9" : "13.0" }'
}

# Sets CUDACXX to an nvcc of version 12 or later.
need_nvcc() {
    local nvcc version
    for nvcc in "${CUDACXX:-nvcc}" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
        if [[ $("$nvcc" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)); then
            CUDACXX=$(command -v "$nvcc")
            export CUDACXX
            return
        fi
    done
    version=$(fitting_toolkit)
    fetch_toolkit "$version" || die "found no nvcc 12 or later, and could not fetch one. Either
  install the CUDA toolkit, https://developer.nvidia.com/cuda-downloads, and put nvcc on PATH; or
  install micromamba or conda, which need no root, and run this again to fetch CUDA $version."
    export CUDACXX=$PWD/.toolkit/$version/bin/nvcc
}

toolkit_version() { "$CUDACXX" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p'; }

toolkit_has_cupti() {
    local root header
    root=$(dirname "$(realpath "$CUDACXX")")/..
    for header in {"$root"{,/targets/*,/extras/CUPTI},/usr}/include/cupti.h; do
        [[ ! -f $header ]] || return 0
    done
    return 1
}

# need_cupti: `profile` records through CUPTI, which some toolkits lack, the fetched ones among them.
# The build looks in .toolkit/cupti too. Where the toolkit's own release is not on offer, another serves.
need_cupti() {
    local version
    version=$(toolkit_version)
    toolkit_has_cupti || compgen -G ".toolkit/cupti/targets/*/lib/libcupti.so.${version%.*}" >/dev/null ||
        fetch cupti "cuda-cupti=$version" 2>/dev/null || fetch cupti "cuda-cupti=${version%.*}" ||
        say "this toolkit has no CUPTI, and none could be fetched; docs/profile.md says where to get it"
}

# need_cupti_headers: the tests of `profile` are built with them, and only those of the toolkit's own
# release compile. PyPI has every release.
need_cupti_headers() {
    need_nvcc
    local version package=nvidia-cuda-cupti
    version=$(toolkit_version)
    if toolkit_has_cupti || [[ -d .toolkit/cupti-$version ]]; then return; fi
    [[ $version != 12.* ]] || package+=-cu12
    say "installing $package into .toolkit/cupti-$version"
    quietly .toolkit/python/bin/python -m pip install --no-deps --target ".toolkit/cupti-$version" \
        "$package==$version.*"
}

# need_python: makes .toolkit/python, an environment with what the Python tests and linters need.
need_python() {
    local folder=.toolkit/python
    cmp --silent python/requirements.txt $folder/requirements.txt && [[ -x $folder/bin/python ]] && return
    need_packages python3-dev python3-venv
    say "installing python/requirements.txt into $folder"
    quietly python3 -m venv --clear $folder
    quietly $folder/bin/python -m pip install --requirement python/requirements.txt
    cp python/requirements.txt $folder
}

# quietly COMMAND...: shows what the command printed only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || die "$output"$'\n'"failed: $*"
}

# configure PRESET
configure() {
    need_nvcc
    need_cupti
    quietly cmake --preset "$1"
}
