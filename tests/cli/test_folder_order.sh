#!/usr/bin/env bash
# Each folder under bench/ includes only those above it in the table of docs/architecture.md.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# A line for each include: the folder of the file, and that of the header.
grep -r '^#include "' bench | sed -En 's,^bench/(.*)/[^/]*:#include "(.*)/[^/]*".*,\1 \2,p' | sort -u >"$scratch/out"
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -En '/^\| Folder \| Job/,/^$/s,^\| `([a-z]+)/`.*,\1,p' docs/architecture.md >"$scratch/order"

[[ $(sort "$scratch/order") == "$(ls bench)" ]] || fail "the table does not list the folders of bench/"
awk -F '[ ]' 'NR == FNR { place[$1] = NR; next }
              { split($1, from, "/"); split($2, to, "/") }
              place[to[1]] > place[from[1]] { print $1 " includes " $2; found = 1 }
              END { exit found }' "$scratch/order" "$scratch/out" >"$scratch/err" || fail "against the order"
tsort "$scratch/out" >/dev/null 2>"$scratch/err" || fail "folders include each other in a circle"
! grep -rE '#include "(bench|kernels|recorder)/' lib >"$scratch/err" || fail "the library includes the program"
