# One row over many runs: a point a run, a line for each lasting level, and a band at each step.
set grid noxtics

band(from, to) = sprintf('set object rectangle from graph %f, 0 to graph %f, 1 behind \
    fillcolor rgb colour[entries] fillstyle solid 1 noborder', from, to)

level = 'data using 1:5 with lines linewidth weight[2] linecolor rgb colour[2]'
points = level . ', data using 1:3:(0):($4 - $3) ' . whiskers . ' linecolor rgb colour[1], \
    data using 1:2 with points pointtype marker[1] pointsize dot_size * point_size linecolor rgb colour[1]'

# Where points would run together they become a line, and their intervals an area.
line = 'data using 1:3:4 with filledcurves fillstyle solid 0.25 noborder fillcolor rgb colour[1], \
    data using 1:2 with lines linewidth 0.8 linecolor rgb colour[1], ' . level
runs = crowded ? line : points

evaluate axes[1]
plot @runs
