# What all figures share. Needs `name`, `width`, `height`, `zoom` and `in_grey`. Lengths are in units
# of which the text is 12 high, from the top left corner; one unit is `zoom` pixels, at 96 to the inch.
if (!exists("format")) { format = "svg" }
if (!exists("data")) { data = "./" . name . ".dat" }
if (!exists("picture")) { picture = "./" . name . "." . format }

ink = in_grey ? "#000000" : "#1f2328"
faint = in_grey ? "#555555" : "#59636e"
hatching = in_grey ? "#333333" : "#ffffff"
rule = "#e6e6e6"
face = "Arial"

# The styles of labels, for use as macros.
plain = 'textcolor rgb ink'
quiet = 'textcolor rgb faint'
strong = 'font face . " Bold,12" textcolor rgb ink'
heading = 'font face . " Bold,14" textcolor rgb ink'

# The scales make text, lines and markers the same size in every format. A PNG has 288 dots an inch.
point_size = zoom * (format eq "png" ? 3.7 : format eq "pdf" ? 0.95 : 0.85)
if (format eq "svg") {
    set terminal svg size zoom * width, zoom * height font face . ",12" fontscale zoom \
        linewidth zoom noenhanced background "white" butt
}
if (format eq "png") {
    set terminal pngcairo size 3 * zoom * width, 3 * zoom * height font face . ",12" \
        fontscale 2.25 * zoom linewidth 3 * zoom dashlength 2.2 noenhanced background "white" butt
}
if (format eq "pdf") {
    set terminal pdfcairo size zoom * width / 96.0, zoom * height / 96.0 font face . ",12" \
        fontscale 0.5625 * zoom linewidth 1.5 * zoom dashlength 1.7 noenhanced background "white" butt
}
set output picture

across(x) = x / real(width)
down(y) = 1 - y / real(height)

set border 3 linecolor rgb faint linewidth 0.8
set tics nomirror out scale (format eq "svg" ? 0.4 * zoom : 0.5), 0 textcolor rgb ink
set style line 100 linecolor rgb rule linewidth 0.8
set grid back linestyle 100

# Dash 0 is a solid line.
dashes(dash) = dash ? 10 + dash : 1
set dashtype 11 (12, 5)
set dashtype 12 (2, 4)
set dashtype 13 (6, 6)
set dashtype 14 (12, 4, 2, 4)
set dashtype 15 (26, 5)
set dashtype 16 (9, 4, 2, 4, 2, 4)
set dashtype 17 (2, 3, 2, 10)
