#!/usr/bin/env bash
# The pages of report and history in Chromium, on a phone's screen and a desktop's. They can run no
# script, so each is measured from one that frames it.
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh

# measure FOLDER WIDTH HEIGHT
measure() {
    cat >"$scratch/frame.html" <<END
<iframe src="$1/index.html" width="$2" height="$3"></iframe>
<script>
onload = async () => {
    const page = frames[0].document, root = page.documentElement;
    const figure = page.querySelector("figure img").getBoundingClientRect().top, height = root.scrollHeight;
    page.querySelectorAll("details").forEach(fold => fold.open = true);
    const images = [...page.images];
    const text = Math.min(...images.map(image => {
        const size = decodeURIComponent(image.currentSrc).match(/font-size="([0-9.]+)"/)[1];
        return size * image.width / image.naturalWidth;
    }));
    document.body.textContent = "measured " + JSON.stringify({
        figure, height, text, broken: images.filter(image => !image.naturalWidth).length,
        sideways: root.scrollWidth - root.clientWidth});
};
</script>
END
    exits 0 chromium --headless --no-sandbox --disable-background-networking --hide-scrollbars \
        --allow-file-access-from-files --user-data-dir="$scratch/profile" --dump-dom "$scratch/frame.html"
    grep -oP 'measured \K\{.*\}' "$scratch/out" | tee "$scratch/measured.json"
}

# page_holds ARGUMENT...: those of a command that writes a page.
page_holds() {
    local screen width height
    exits 0 "$build/gpubench" "$@" -o "$scratch/page"
    for screen in "390 664" "1400 800"; do
        read -r width height <<<"$screen"
        echo -n "$1 of $2 at $width pixels: "
        measure page "$width" "$height"
        holds "$scratch/measured.json" ".sideways == 0 and .broken == 0 and .text >= 10
            and .figure < 2 * $height - 100"
    done
}

recorded=results/recorded
page_holds report $recorded/*.json
page_holds report $recorded/quick.json
page_holds report $recorded/copy.json
page_holds report $recorded/gate/machine-1-run-[12].json --overlay before,after

# A history in which one row slows by a fifth.
for run in {1..7}; do
    jq "if $run > 4 then (.cases[0].strategies[0].us | .. | numbers) *= 1.2 else . end" \
        "$recorded/gate/machine-1-run-$run.json" >"$scratch/night-$run.json"
done
page_holds history "$scratch"/night-?.json
