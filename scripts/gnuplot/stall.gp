# Each strategy's time against the delay that it causes to the work beside it.
unset grid # it would be drawn over the names of the points

set multiplot
do for [p = 1:panel_count] {
    evaluate axes[p]
    set xzeroaxis linetype 1 linecolor rgb faint linewidth 0.8
    if (limit[p] > 0) {
        set arrow from first limit[p], graph 0 to first limit[p], graph 1 nohead \
            linecolor rgb colour[entries] linewidth weight[entries] dashtype dashes(dash[entries])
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
