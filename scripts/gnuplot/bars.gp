# Horizontal bars, each of one segment or of several stacked. Names stand left and figures right.
if (value_log) { set logscale x }
set xrange [value_low:value_high]
set xtics ()
set for [i = 1:value_count] xtics add ("" value_at[i])

set yrange [places + 0.7:0.3]
unset ytics
set grid noytics
set errorbars 0.6

place(p) = column(1) == p ? column(2) : NaN
start(x) = x > value_low ? x : value_low

# On a logarithmic axis a bar's length would mean nothing, so it thins to a line that leads to a dot.
half = value_log ? 0.03 : 0.34

set multiplot
do for [p = 1:panel_count] {
    evaluate open_panel
    evaluate bottom_title("value_title")
    set for [i = 1:value_count] label value_label[i] at first value_at[i], graph -outside_y(15) \
        center textcolor rgb ink
    do for [i = 1:bar_count] {
        if (bar_panel[i] == p) {
            set label bar_name[i] at graph -outside_x(7), first bar_place[i] \
                right textcolor rgb ink
            set label bar_note[i] at graph 1 + outside_x(5), first bar_place[i] textcolor rgb ink
        }
    }
    if (ceiling[p] > 0) {
        set arrow from first ceiling[p], graph 0 to first ceiling[p], graph 1 nohead front \
            linecolor rgb ink linewidth 1.5 dashtype 2
    }

    plot data using 5:(place(p)):(start($4)):5:($2 - half):($2 + half):3 \
            with boxxyerror linecolor rgb variable fillstyle solid 1 noborder, \
         data using (value_log ? $5 : NaN):(place(p)):3 \
            with points pointtype 7 pointsize 1.3 * point_size linecolor rgb variable, \
         data using (bounded(5, 6)):(place(p)):6:7 \
            with xerrorbars linecolor rgb ink linewidth 0.9 pointtype -1
    evaluate close_panel
}
unset multiplot
