# The heading, the legend and the grid of panels. Lengths are in pixels from the top left corner.
screen_x(pixels) = pixels / real(width)
screen_y(pixels) = 1 - pixels / real(height)

set label heading at screen screen_x(edge), screen_y(20) font bold(15) textcolor rgb ink
set label subheading at screen screen_x(edge), screen_y(40) textcolor rgb faint

# The legend stands above the panels, where it can cover nothing. A marker of -1 is a swatch, and
# one of 0 a dashed line.
unset key
dashes(i) = marker[i] ? 1 : 2
if (!exists("swatch_strength")) { swatch_strength = 1 }
do for [i = 1:entries] {
    left = entry_x[i]
    middle = entry_y[i]
    if (marker[i] < 0) {
        set object rectangle from screen screen_x(left + 4), screen_y(middle - 6) \
            to screen screen_x(left + 22), screen_y(middle + 6) noclip \
            fillcolor rgb colour[i] fillstyle solid swatch_strength noborder
    } else {
        set arrow from screen screen_x(left), screen_y(middle) \
            to screen screen_x(left + 22), screen_y(middle) nohead \
            linecolor rgb colour[i] linewidth 1.5 dashtype dashes(i)
    }
    if (marker[i] > 0) {
        set label "" at screen screen_x(left + 11), screen_y(middle) \
            point pointtype marker[i] pointsize point_size linewidth 1.3 linecolor rgb colour[i]
    }
    set label entry[i] at screen screen_x(left + 28), screen_y(middle) textcolor rgb ink
}

panel_width = (width - 2.0 * edge - axis_margin) / panel_columns
panel_height = real(height - panels_top) / ((panel_count + panel_columns - 1) / panel_columns)
plot_width = panel_width - left_margin - right_margin
plot_height = panel_height - top_margin - bottom_margin
panel_column(p) = (p - 1) % panel_columns
panel_left(p) = edge + axis_margin + panel_column(p) * panel_width
panel_top(p) = panels_top + ((p - 1) / panel_columns) * panel_height

# Offsets from the axes, so that labels keep their distance in any font.
outside_x(pixels) = pixels / plot_width
outside_y(pixels) = pixels / plot_height

# A column of the data, but only in rows where the other column has a bound for it.
bounded(value, bound) = column(bound) > 0 ? column(value) : NaN

# Ticks carry no text of their own: gnuplot would take a % in it for a format.
set format ""

# For `evaluate`, around the plot of panel p.
open_panel = '\
    set lmargin at screen screen_x(panel_left(p) + left_margin); \
    set rmargin at screen screen_x(panel_left(p) + left_margin + plot_width); \
    set tmargin at screen screen_y(panel_top(p) + top_margin); \
    set bmargin at screen screen_y(panel_top(p) + top_margin + plot_height); \
    set label panel_title[p] at screen screen_x(panel_left(p)), screen_y(panel_top(p) + 15) \
        font bold(12) textcolor rgb ink'
close_panel = 'unset label; unset arrow; unset object'

# Likewise: the titles of the axes, and the labels of the levels along the bottom.
bottom_title(variable) = 'set label ' . variable . ' center textcolor rgb faint \
    at graph 0.5, graph -outside_y(bottom_margin - 18)'
side_title(variable) = 'set label ' . variable . ' center rotate by 90 textcolor rgb faint \
    at graph -outside_x(axis_margin + left_margin - 8), graph 0.5'
level_labels = exists("x_slanted") && x_slanted \
    ? 'set for [i = 1:x_count] label x_label[i] at first x_at[i], graph -outside_y(11) \
        right rotate by 33 textcolor rgb ink' \
    : 'set for [i = 1:x_count] label x_label[i] at first x_at[i], graph -outside_y(15) \
        center textcolor rgb ink'
