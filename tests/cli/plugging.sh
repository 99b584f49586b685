# shellcheck shell=bash
# Sourced by the tests of plug-ins, which work in the scratch folder.
checkout=$PWD
# shellcheck source=tests/cli/running.sh
source "$(dirname "$0")/running.sh"

cp "$build"/tests/plugins/*.so .
mapfile -t includes < <(sed 's/^/-I/' "$build/tests/plugins/cuda-include")
includes+=("-I$checkout/include")

# uploads STRATEGIES [COUNTS [MEASURE]]: a config of small pinned uploads, as c.json.
uploads() {
    echo "{\"measure\": {${3-\"rounds\": 1}}, \"benchmarks\": [{\"name\": \"up\", \"suite\": \"copy\",
        \"strategies\": [$1], \"params\": {\"count\": [${2:-3}], \"size\": 100, \"from\": \"pinned\"}}]}" >c.json
}
