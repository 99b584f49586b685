# What all figures share. Needs `name`; `width` and `height`, in pixels, and `format` are optional.
if (!exists("format")) { format = "svg" }
if (!exists("width")) { width = 760 }
if (!exists("height")) { height = 420 }
data = "./" . name . ".dat"

ink = "#1f2328"
faint = "#59636e"
rule = "#e3e6ea"
face = "Arial"
point_size = format eq "svg" ? 0.9 : format eq "png" ? 2.5 : 0.9

# A font by its size in pixels. The scales below make that size the same in every format.
font(pixels) = sprintf("%s,%d", face, pixels)
bold(pixels) = sprintf("%s Bold,%d", face, pixels)

if (format eq "svg") {
    set terminal svg size width, height font font(12) noenhanced background "white" rounded
}
if (format eq "png") {
    set terminal pngcairo size 2 * width, 2 * height font font(12) fontscale 1.5 linewidth 2 \
        dashlength 0.6 noenhanced background "white" rounded
}
if (format eq "pdf") {
    set terminal pdfcairo size width / 96.0, height / 96.0 font font(12) fontscale 0.5625 \
        linewidth 1.5 noenhanced background "white" rounded
}
set output "./" . name . "." . format

set border 3 linecolor rgb faint linewidth 0.8
set tics nomirror out scale 0.5, 0 textcolor rgb ink
set style line 100 linecolor rgb rule linewidth 0.8
set grid back linestyle 100
