# Each strategy's time against another of its costs.
unset grid # it would be drawn over the names of the points
dotted = "nohead linecolor rgb colour[entries] linewidth weight[entries] dashtype dashes(dash[entries])"

set multiplot
do for [p = 1:panel_count] {
    evaluate axes[p]
    set xzeroaxis linetype 1 linecolor rgb faint linewidth 0.8
    if (cost_line[p] > 0) {
        set arrow from graph 0, first cost_line[p] to graph 1, first cost_line[p] @dotted
    }
    plot for [i = 1:point_count] data using ($1 == p && $2 == i ? $4 : NaN):6:($5 - $4):(0) \
            @whiskers linecolor rgb colour[i], \
         for [i = 1:point_count] data using ($1 == p && $2 == i ? $3 : NaN):7:(0):($8 - $7) \
            @whiskers linecolor rgb colour[i], \
         for [i = point_count:1:-1] data using ($1 == p && $2 == i ? $3 : NaN):6 \
            with points linecolor rgb colour[i] linewidth 1.3 pointtype marker[i] \
            pointsize 1.15 * point_size
    evaluate close_panel
}
unset multiplot
