# A line a strategy along a sweep. The data has a block for each line in each panel.
block(line, p) = (line - 1) * panel_count + p - 1

# Lines stand `stagger` apart, so that those with equal values can all be seen.
place(line) = column(1) + stagger * (line - line_count / 2.0)

band(from, to) = sprintf('set object rectangle from first %f, graph 0 to first %f, graph 1 behind \
    fillcolor rgb colour[entries] fillstyle solid 1 noborder', from, to)

set multiplot
do for [p = 1:panel_count] {
    evaluate axes[p]
    plot for [line = line_count:1:-1] data index block(line, p) using (place(line)):3 \
            with lines linecolor rgb colour[line] linewidth weight[line] dashtype dashes(dash[line]), \
         for [line = 1:line_count] data index block(line, p) using (place(line)):4:(0):($5 - $4) \
            @whiskers linecolor rgb colour[line], \
         for [line = 1:line_count] data index block(line, p) every marker_step using (place(line)):3 \
            with points linecolor rgb colour[line] linewidth 1.2 \
            pointtype (marker[line] ? marker[line] : -1) pointsize point_size
    evaluate close_panel
}
unset multiplot
