#!/usr/bin/env bash
# The report's page in Chromium, on a phone's screen and a desktop's. The page can run no script, so
# it is measured from one that frames it.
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

for results in '*' quick copy; do
    # shellcheck disable=SC2086 # the first is a glob
    exits 0 "$build/gpubench" report results/recorded/$results.json -o "$scratch/report"
    for screen in "390 664" "1400 800"; do
        read -r width height <<<"$screen"
        echo -n "$results.json at $width pixels: "
        measure report "$width" "$height"
        holds "$scratch/measured.json" ".sideways == 0 and .broken == 0 and .text >= 10
            and .figure < 2 * $height - 100"
    done
done
