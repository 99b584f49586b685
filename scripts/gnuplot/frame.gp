# The samples of the legend, which stands above the panels, where it can cover nothing. An entry
# with a weight is a line, one with only a marker is a point, and any other is a fill.
set key noautotitle
unset key
do for [i = 1:entries] {
    left = entry_x[i]
    middle = entry_y[i]
    if (weight[i] > 0) {
        # In an SVG, gnuplot 5.4 keeps the last arrow's dashes unless the width changes.
        set arrow from screen across(left), down(middle) \
            to screen across(left + line_sample), down(middle) nohead \
            linecolor rgb colour[i] linewidth weight[i] + 0.001 * (i % 2) dashtype dashes(dash[i])
    }
    if (marker[i]) {
        centre = left + (weight[i] > 0 ? line_sample : fill_sample) / 2.0
        set label "" at screen across(centre), down(middle) front \
            point pointtype marker[i] pointsize point_size linewidth 1.2 linecolor rgb colour[i]
    }
    if (weight[i] == 0 && !marker[i]) {
        swatch = 'set object rectangle from screen across(left), down(middle - 6) \
            to screen across(left + fill_sample), down(middle + 6) noclip linewidth 0.6'
        evaluate swatch . ' fillcolor rgb colour[i] fillstyle solid 1 ' \
            . (in_grey ? 'border rgb hatching' : 'noborder')
        if (hatch[i]) {
            evaluate swatch . ' fillcolor rgb hatching fillstyle transparent pattern hatch[i] noborder'
        }
    }
}

# Error bars are arrows with flat heads. gnuplot's own clear a disc around each point, which hides a
# short bar; `set pointintervalbox 0` stops that only from release 6 on.
whiskers = 'with vectors heads size screen across(2.5), 90 fixed linewidth 0.9'

# Ticks carry no text of their own: every text is one of the labels above.
set format ""

# For `evaluate`, after each panel. So the labels and the legend are drawn once, with the first.
close_panel = 'unset label; unset arrow; unset object'
