#!/usr/bin/env bash
# The library's modules include each other without a circle, and the planner calls nothing of CUDA.
set -euo pipefail
cd lib/src

# tsort fails on a circle. A module is a header and its source.
grep '^#include "' ./*.[ch] | sed -E 's|^\./(\w+)\.[ch]:#include "(\w+)\.h".*|\1 \2|' | tsort >/dev/null

# Nor do its files call each other in one: a header may declare the functions of several.
grep -oE '^[a-z].*\bgcp_\w+\(' ./*.c | sed -E 's|^\./(\w+)\.c:.*\b(gcp_\w+)\(|\1 \2|' |
    while read -r file function; do
        grep -lw "$function" ./*.c | sed -E "s|^\./(\w+)\.c|\1 $file|"
    done | tsort >/dev/null

if grep -nE '\bcuda[A-Z]\w*\(' plan.c; then
    echo "the planner must stay pure" >&2
    exit 1
fi
