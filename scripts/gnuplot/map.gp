# The winner of each case over two swept parameters. A tie has a row of data, and a stripe of its
# cell, for each strategy in it.
step_x = 1.0 / (cells_across - 1)
step_y = 1.0 / (cells_up - 1)
set xrange [-step_x / 2:1 + step_x / 2]
set yrange [-step_y / 2:1 + step_y / 2]
unset border
unset grid
unset tics

cell_width = plot_width / cells_across
cell_height = plot_height / cells_up
inner_x = step_x * (1 - 2 / cell_width)
inner_y = step_y * (1 - 2 / cell_height)
stripe(x, part, parts) = x + inner_x * (real(part) / parts - 0.5)

# The text of a cell, as far as it fits: the winner or the tie, above the speed-up.
fits(text) = cell_height >= 44 && 5.5 * strlen(text) <= cell_width - 2
first_line(who) = fits(entry[who]) ? entry[who] : ""
second_line(who, tied) = tied == 2 && fits("= " . entry[who]) ? "= " . entry[who] \
    : fits("10-way tie") ? sprintf("%d-way tie", tied) : fits("tie") ? "tie" : ""
speed_up(text) = cell_height >= 16 && 6.8 * strlen(text) <= cell_width ? text : ""
raised(y, pixels) = y + step_y * (cell_height >= 44 ? pixels : 0) / cell_height
row(p, part) = column(1) == p && column(4) == part ? column(2) : NaN

set multiplot
do for [p = 1:panel_count] {
    evaluate open_panel
    evaluate level_labels
    evaluate bottom_title("x_title")
    evaluate side_title("y_title")
    set for [i = 1:y_count] label y_label[i] at graph -outside_x(7), first y_at[i] \
        right textcolor rgb ink

    plot for [who = 1:entries] data using ($1 == p && $6 == who ? $2 : NaN):3 \
                :(stripe($2, $4 - 1, $5)):(stripe($2, $4, $5)):($3 - inner_y / 2):($3 + inner_y / 2) \
            with boxxyerror fillcolor rgb colour[who] fillstyle solid swatch_strength noborder, \
         data using (row(p, 1)):(raised($3, $5 > 1 ? 15 : 9)):(first_line(int($6))) \
            with labels font font(11) textcolor rgb ink, \
         data using (row(p, 2)):(raised($3, 2)):(second_line(int($6), int($5))) \
            with labels font font(11) textcolor rgb ink, \
         data using (row(p, 1)):(raised($3, $5 > 1 ? -14 : -8)):(speed_up(strcol(7))) \
            with labels font bold(12) textcolor rgb ink
    evaluate close_panel
}
unset multiplot
