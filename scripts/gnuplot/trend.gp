# One row's time over many runs: a point a run, a line for each lasting level, and a mark at each step.
# Needs top, runs, least_us (0 but for a negative stall), slowest_us, tic_count, tic_run, tic_date,
# mark_count, mark_run and mark_text.
scale = slowest_us >= 1e6 ? 1e6 : slowest_us >= 1e3 ? 1e3 : 1.0
unit = scale == 1e6 ? "s" : scale == 1e3 ? "ms" : "µs"

set tmargin at screen down(top)
set rmargin 6
set key bottom right horizontal textcolor rgb faint

set xrange [-0.5 : runs - 0.5]
set xlabel "runs, in order of date" textcolor rgb faint
set xtics (tic_date[1] tic_run[1])
set for [i = 2 : tic_count] xtics add (tic_date[i] tic_run[i])

set yrange [1.1 * least_us / scale : (1.25 * slowest_us - 0.25 * least_us) / scale]
set ylabel "median (" . unit . ")" textcolor rgb faint

do for [i = 1 : mark_count] {
    at = mark_run[i] - 0.5
    set arrow from at, graph 0 to at, graph 1 nohead dashtype 2 linecolor rgb faint
    if (at < 0.8 * runs) {
        set label mark_text[i] at at, graph 0.97 - 0.05 * ((i - 1) % 3) left offset 0.5, 0
    } else {
        set label mark_text[i] at at, graph 0.97 - 0.05 * ((i - 1) % 3) right offset -0.5, 0
    }
}

plot data using 1 : ($2 / scale) with points pointtype 7 pointsize (runs > 200 ? 0.25 : 0.5) \
         linecolor rgb "#56b4e9" title "run", \
     data using 1 : ($3 / scale) with lines linewidth 2 linecolor rgb "#0b4f8a" title "level"
