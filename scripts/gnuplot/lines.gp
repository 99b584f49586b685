# A line a strategy along a sweep, heavier if it wins somewhere. The data has a block for each line
# in each panel.
block(line, p) = (line - 1) * panel_count + p - 1
marker_step = 1 + point_count / 33

slack = 0.5 / point_count
pixel = (1 + 2 * slack) / plot_width
set xrange [-slack:1 + slack]
set xtics ()
set for [i = 1:x_count] xtics add ("" x_at[i])

if (value_log) { set logscale y }
set yrange [value_low:value_high]
set ytics ()
set for [i = 1:value_count] ytics add ("" value_at[i])
set errorbars 0.6

# Lines stand `stagger` pixels apart, so that those with equal values can all be seen.
place(line) = column(1) + stagger * pixel * (line - line_count / 2.0)

set multiplot
do for [p = 1:panel_count] {
    evaluate open_panel
    evaluate level_labels
    evaluate bottom_title("x_title")
    if (panel_column(p) == 0) {
        evaluate side_title("value_title")
        set for [i = 1:value_count] label value_label[i] at graph -outside_x(8), first value_at[i] \
            right textcolor rgb ink
    }

    # Over each band stands the strategy that takes the lead, by name where there is room.
    do for [i = 1:bands] {
        if (band_panel[i] == p) {
            set object rectangle from first band_from[i] + 1.5 * pixel, graph 0 \
                to first band_to[i] - 1.5 * pixel, graph 1 \
                behind fillcolor rgb colour[entries] fillstyle solid 0.7 noborder
            winner = int(band_entry[i])
            room = (band_to[i] - band_from[i]) / pixel
            tag = room > 6.3 * strlen(entry[winner]) + 12 ? entry[winner] : ""
            shift = (tag eq "" ? 0 : 3.0 * strlen(tag) + 2) * pixel
            set label tag at first (band_from[i] + band_to[i]) / 2.0 - shift, \
                graph 1 + outside_y(9) offset 0.5, -0.25 font font(11) textcolor rgb ink \
                point pointtype marker[winner] pointsize point_size linecolor rgb colour[winner]
        }
    }

    plot for [line = 1:line_count] data index block(line, p) using (place(line)):(bounded(3, 4)):4:5 \
            with yerrorbars linecolor rgb colour[line] linewidth 0.9 pointtype -1, \
         for [line = 1:line_count] data index block(line, p) using (place(line)):3 \
            with lines linecolor rgb colour[line] linewidth (leads[line] ? 2.2 : 1.1) \
            dashtype dashes(line), \
         for [line = 1:line_count] data index block(line, p) every marker_step using (place(line)):3 \
            with points linecolor rgb colour[line] linewidth 1.3 \
            pointtype (marker[line] ? marker[line] : -1) pointsize point_size
    evaluate close_panel
}
unset multiplot
