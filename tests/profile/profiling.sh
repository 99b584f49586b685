# shellcheck shell=bash disable=SC2034
# For the tests of `profile`, which watch tests/profile/subject.cu through the emulated CUPTI.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

checkout=$PWD
subject=$build/tests/profile/subject
mkdir "$scratch/work" "$scratch/temporary"
cd "$scratch/work"
export TMPDIR=$scratch/temporary
unset CUDA_INJECTION64_PATH NVTX_INJECTION64_PATH

# record TRACE COMMAND...
record() { gpubench profile --no-advice -o "$1" -- "${@:2}"; }

# at NAME: the site of the line that is marked so.
at() { echo "subject.cu:$(grep -n "// at $1\$" "$checkout/tests/profile/subject.cu" | cut -d: -f1)"; }

# list TRACE: keeps its sites for has_site.
list() { exits 0 gpubench sites "$1" --format json && cp "$scratch/out" sites.json; }

# has_site SITE CALL KIND CALLS BYTES
has_site() {
    holds sites.json "[.sites[] | select(.site == \"$1\") | [.call, .kind, .calls, .bytes]]
                      | index([[\"$2\", \"$3\", $4, $5]]) != null"
}
