#!/usr/bin/env bash
# The library's modules include each other without a circle, and the planner calls nothing of CUDA.
set -euo pipefail
cd lib/src

# tsort fails on a circle. A module is a header and its source.
grep '^#include "' ./*.[ch] | sed -E 's|^\./(\w+)\.[ch]:#include "(\w+)\.h".*|\1 \2|' | tsort >/dev/null

if grep -nE '\bcuda[A-Z]\w*\(' plan.c; then
    echo "the planner must stay pure" >&2
    exit 1
fi
