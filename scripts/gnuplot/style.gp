# What all figures share. Needs `name`, `width`, `height`, `zoom` and `in_grey`. Lengths are in units
# of which the text is 12 high, from the top left corner; one unit is `zoom` pixels, at 96 to the inch.
if (!exists("format")) { format = "svg" }
if (!exists("data")) { data = "./" . name . ".dat" }
if (!exists("picture")) { picture = "./" . name . "." . format }

ink = in_grey ? "#000000" : "#1f2328"
faint = in_grey ? "#555555" : "#59636e"
rule = "#e6e6e6"
face = "Arial"

# The styles of labels, for use as macros.
plain = 'textcolor rgb ink'
quiet = 'textcolor rgb faint'
strong = 'font face . " Bold,12" textcolor rgb ink'
heading = 'font face . " Bold,14" textcolor rgb ink'

# The scales make text, lines and markers the same size in every format. A PNG has 288 dots an inch.
point_size = zoom * (format eq "png" ? 2.5 : 0.87)
if (format eq "svg") {
    set terminal svg size zoom * width, zoom * height font face . ",12" fontscale zoom \
        linewidth zoom noenhanced background "white" rounded
}
if (format eq "png") {
    set terminal pngcairo size 3 * zoom * width, 3 * zoom * height font face . ",12" \
        fontscale 2.25 * zoom linewidth 3 * zoom dashlength 0.6 noenhanced background "white" rounded
}
if (format eq "pdf") {
    set terminal pdfcairo size zoom * width / 96.0, zoom * height / 96.0 font face . ",12" \
        fontscale 0.5625 * zoom linewidth 1.5 * zoom dashlength 1.3 noenhanced background "white" rounded
}
set output picture

across(x) = x / real(width)
down(y) = 1 - y / real(height)

set border 3 linecolor rgb faint linewidth 0.8
set tics nomirror out scale 0.5, 0 textcolor rgb ink
set style line 100 linecolor rgb rule linewidth 0.8
set grid back linestyle 100

# Dash 0 is a solid line.
dashes(dash) = dash ? 10 + dash : 1
set dashtype 11 (9, 5)
set dashtype 12 (1, 4)
set dashtype 13 (4, 5)
set dashtype 14 (9, 4, 1, 4)
set dashtype 15 (18, 5)
set dashtype 16 (7, 4, 1, 4, 1, 4)
set dashtype 17 (1, 3, 1, 9)
