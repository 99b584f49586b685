#include "report/figures/plot.h"

#include "base/memory.h"
#include "report/markup/escape.h"

#include <math.h>
#include <stdlib.h>

void plot_begin(struct plot *plot, const char *script, struct style style)
{
    *plot = (struct plot){script};
    plot->data = memory_require(open_memstream(&plot->data_text, &plot->lengths[0]));
    plot->variables = memory_require(open_memstream(&plot->variables_text, &plot->lengths[1]));
    plot->labels = memory_require(open_memstream(&plot->labels_text, &plot->lengths[2]));
    plot_number(plot, "width", style_width(style));
    plot_number(plot, "zoom", style_zoom(style));
    plot_number(plot, "in_grey", style.grey);
}

void plot_end(struct plot *plot)
{
    fclose(plot->data);
    fclose(plot->variables);
    fclose(plot->labels);
}

void plot_free(struct plot *plot)
{
    free(plot->data_text);
    free(plot->variables_text);
    free(plot->labels_text);
    *plot = (struct plot){0};
}

static void assign_text(struct plot *plot, const char *text)
{
    fputs(" = ", plot->variables);
    escape_gnuplot(plot->variables, text);
    fputc('\n', plot->variables);
}

static void assign_number(struct plot *plot, double number)
{
    if (isfinite(number))
        fprintf(plot->variables, " = %.9g\n", number);
    else
        fputs(" = NaN\n", plot->variables);
}

void plot_text(struct plot *plot, const char *variable, const char *text)
{
    fputs(variable, plot->variables);
    assign_text(plot, text);
}

void plot_number(struct plot *plot, const char *variable, double number)
{
    fputs(variable, plot->variables);
    assign_number(plot, number);
}

void plot_array(struct plot *plot, const char *variable, size_t count)
{
    fprintf(plot->variables, "array %s[%zu]\n", variable, size_max(count, 1));
}

void plot_text_at(struct plot *plot, const char *variable, size_t index, const char *text)
{
    fprintf(plot->variables, "%s[%zu]", variable, index + 1);
    assign_text(plot, text);
}

void plot_number_at(struct plot *plot, const char *variable, size_t index, double number)
{
    fprintf(plot->variables, "%s[%zu]", variable, index + 1);
    assign_number(plot, number);
}

static void write_block(struct plot *plot, struct block block, enum anchor anchor, double x,
                        double y, bool upright)
{
    static const char *const anchors[] = {"left", "center", "right"};
    static const char *const faces[] = {[FACE_PLAIN] = "plain",
                                        [FACE_FAINT] = "quiet",
                                        [FACE_BOLD] = "strong",
                                        [FACE_HEADING] = "heading"};
    for (size_t i = 0; i < block.count; i++) {
        const double middle = block.height * ((double)i + 0.5) / (double)block.count;
        fputs("set label ", plot->labels);
        escape_gnuplot(plot->labels, block.lines[i]);
        fprintf(plot->labels, " at screen across(%.1f), down(%.1f) %s%s front @%s\n",
                upright ? x + middle : x, upright ? y : y + middle, anchors[anchor],
                upright ? " rotate by 90" : "", faces[block.face]);
    }
    block_free(&block);
}

void plot_label(struct plot *plot, struct block block, enum anchor anchor, double x, double top)
{
    write_block(plot, block, anchor, x, top, false);
}

void plot_upright_label(struct plot *plot, struct block block, enum anchor anchor, double left,
                        double y)
{
    write_block(plot, block, anchor, left, y, true);
}

void plot_leader(struct plot *plot, double x, double top, double bottom)
{
    fprintf(plot->labels,
            "set arrow from screen across(%.1f), down(%.1f) to screen across(%.1f), down(%.1f) "
            "nohead linecolor rgb faint linewidth 0.6\n",
            x, top, x, bottom);
}
