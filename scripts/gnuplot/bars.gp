# Horizontal bars, each of one segment or of several stacked.
unset ytics
set grid noytics
if (text_above) { unset grid }

middle(place) = first_middle + place * pitch
row(p) = column(1) == p ? middle(column(2)) : NaN
start(x) = x > origin ? x : origin

# On a logarithmic axis a bar's length would mean nothing, so it thins to a line that leads to a dot.
# A ratio is the dot alone.
dots = 'data using (start($6)):(row(p)):($7 - start($6)):(0):(in_grey ? 0x777777 : $3) \
        with vectors nohead linecolor rgb variable linewidth 1, \
    data using 7:(row(p)):5:(in_grey ? 0 : $3) \
        with points pointtype variable pointsize 1.2 * point_size linewidth 1.3 linecolor rgb variable'
box = '(start($6)):7:(row(p) - half):(row(p) + half)'
solid = 'data using 7:(row(p)):' . box . ':3 \
    with boxxyerror linecolor rgb variable fillstyle solid 1 noborder'
hatched = ', for [h in hatches] data using 7:($4 == h ? row(p) : NaN):' . box . ' \
    with boxxyerror linecolor rgb hatching linewidth 0.6 fillstyle transparent pattern int(h) border'
bars = dotted ? dots : solid . (hatches eq "" ? "" : hatched)

error_bars = ', data using 8:(row(p)):($9 - $8):(0) ' . whiskers . ' linecolor rgb ink'

# Ink cannot be seen on a dark bar. There the error bar is white, and the ceiling has white behind it.
is_dark(rgb) = 0.3 * (rgb >> 16) + 0.59 * ((rgb >> 8) & 255) + 0.11 * (rgb & 255) < 90
dark_row(p) = is_dark(int(column(3))) ? row(p) : NaN
on_dark = dotted ? "" : ', data using 8:(dark_row(p)):($7 - $8):(0) \
        with vectors backhead size screen across(2.5), 90 fixed linewidth 0.9 linecolor rgb "white", \
    data using ($6 < ceiling[p] && ceiling[p] < $7 ? ceiling[p] : NaN):(dark_row(p) - half):(0):(2 * half) \
        with vectors nohead linewidth weight[1] linecolor rgb "white"'

# The ceiling's line is broken where it would cross text.
ceiling_pen = 'nohead linecolor rgb colour[1] linewidth weight[1] dashtype dashes(dash[1])'
broken = ', data using (ceiling[p]):(row(p) - half - 1):(0):(2 * half + 5) with vectors ' . ceiling_pen

set multiplot
do for [p = 1:panel_count] {
    evaluate axes[p]
    has_ceiling = ceiling[p] == ceiling[p]
    if (has_ceiling && !text_above) {
        set arrow from first ceiling[p], graph 1 to first ceiling[p], graph 0 front @ceiling_pen
    }
    evaluate 'plot ' . bars . error_bars . on_dark . (has_ceiling && text_above ? broken : '')
    evaluate close_panel
}
unset multiplot
