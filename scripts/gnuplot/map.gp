# The winner of each case over two swept parameters. A tie has a row of data, and a part of its cell's
# strip, for each strategy in it.
unset border
unset grid

top(y) = y + unit_y * (cell_height - 2) / 2.0
bottom(y) = y - unit_y * (cell_height - 2) / 2.0
edge(x, share) = x + unit_x * (cell_width - 2) * (share - 0.5)
row(p) = column(1) == p ? column(2) : NaN

# A cell has a pale tint of its winner's colour, and a tie a grey one.
pale(rgb, shift) = int(255 - 0.25 * (255 - ((rgb >> shift) & 255))) << shift
tint(rgb, winners) = in_grey || winners > 1 ? 0xf0f0f0 : pale(rgb, 16) + pale(rgb, 8) + pale(rgb, 0)
part = '(edge($2, ($4 - 1.0) / $5)):(edge($2, 1.0 * $4 / $5)):(top($3) - unit_y * strip):(top($3))'
cells = 'data using ($4 == 1 ? row(p) : NaN):3:(edge($2, 0)):(edge($2, 1)):(bottom($3)):(top($3)) \
        :(tint(int($6), $5)) with boxxyerror linecolor rgb variable fillstyle solid 1 noborder, \
    data using (row(p)):3:' . part . ':6 \
        with boxxyerror linecolor rgb variable fillstyle solid 1 noborder'
hatched = ', for [h in hatches] data using ($7 == h ? row(p) : NaN):3:' . part . ' \
    with boxxyerror linecolor rgb hatching linewidth 0.6 fillstyle transparent pattern int(h) border'
if (hatches ne "") { cells = cells . hatched }

set multiplot
do for [p = 1:panel_count] {
    evaluate axes[p]
    unset tics
    plot @cells
    evaluate close_panel
}
unset multiplot
