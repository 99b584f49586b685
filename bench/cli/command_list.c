#include "base/text.h"
#include "cli/command.h"
#include "cli/run.h"
#include "plan/keys.h"
#include "plan/keyword.h"
#include "plan/value.h"
#include "report/markup/escape.h"
#include "report/markup/table.h"

#include <stdlib.h>

enum { PLUGIN, MARKDOWN };

static const struct command_option options[] = {
    [PLUGIN] = {"plugin", 0, "FILE", "also list this plug-in's strategies, kernels and tasks",
                true},
    [MARKDOWN] = {"markdown", 0, NULL, "print the reference page, docs/suites.md"},
    {NULL},
};

static char *values_of(const struct param *param)
{
    char *text = NULL;
    for (size_t i = 0; keyword_at(KEYWORDS(param->words), i); i++)
        text_append(&text, "%s%s", i ? ", " : "", param->words[i]);
    if (param->kind != PARAM_WORD)
        text_append(&text, "%s%s%s", text ? ", " : "", param_is_list(param) ? "a list; " : "",
                    value_range(param).text);
    return text;
}

/* Names are set as code, which the tables of a report have no use for. */
static void write_markdown(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        printf("| %s ", table->columns[i].heading);
    puts("|");
    for (size_t i = 0; i < table->column_count; i++)
        fputs("|---", stdout);
    puts("|");
    for (size_t first = 0; first < table->cell_count; first += table->column_count) {
        printf("| `%s` |", table->cells[first].text);
        for (size_t i = 1; i < table->column_count; i++) {
            putchar(' ');
            escape_markdown(stdout, table->cells[first + i].text);
            fputs(" |", stdout);
        }
        putchar('\n');
    }
}

static struct table table_of(const char *const *headings)
{
    struct table table = {0};
    for (; *headings; headings++)
        table_column(&table, *headings, ALIGN_LEFT, 0);
    return table;
}

static void write_and_free(struct table *table, bool markdown)
{
    if (table->cell_count > 0) {
        putchar('\n');
        if (markdown)
            write_markdown(table);
        else
            table_write(table, stdout, MARKUP_TERMINAL);
    }
    table_free(table);
}

static void write_params(const struct suite *suite, bool markdown)
{
    struct table table =
        table_of((const char *[]){"Parameter", "Default", "Values", "Meaning", NULL});
    for (const struct param *param = suite->params; param->name; param++) {
        char *values = values_of(param);
        table_cell(&table, TONE_STRONG, "%s", param->name);
        table_cell(&table, TONE_PLAIN, "%s", param->fallback ? param->fallback : "");
        table_cell(&table, TONE_PLAIN, "%s", values);
        table_cell(&table, TONE_PLAIN, "%s", param->help);
        free(values);
    }
    write_and_free(&table, markdown);
}

static void add_row(struct table *table, const char *name, const char *help, const char *remark)
{
    table_cell(table, TONE_STRONG, "%s", name);
    table_cell(table, TONE_PLAIN, "%s%s", help, remark);
}

static void write_suite(const struct suite *suite, bool markdown)
{
    printf(markdown ? "## %s\n\n%s\n" : "%s: %s\n", suite->name, suite->help);
    if (markdown && suite->caveat)
        printf("\n%s\n", suite->caveat);
    write_params(suite, markdown);

    struct table table = table_of((const char *[]){"Strategy", "What it does", NULL});
    for (const struct strategy *row = suite->strategies; row->name; row++)
        add_row(&table, row->name, row->help, row->opt_in ? " (opt-in)" : "");
    write_and_free(&table, markdown);

    table = table_of((const char *[]){"Kernel", "What it does", NULL});
    for (const struct param *param = suite->params; param->name; param++)
        for (size_t i = 0; param->meanings && param->words[i]; i++) {
            const struct plugged *kernel = param->meanings[i].plugged;
            if (kernel)
                add_row(&table, kernel->name, kernel->summary ? kernel->summary : "", "");
        }
    write_and_free(&table, markdown);

    table = table_of((const char *[]){"Phase", "What it times", NULL});
    for (const struct phase *row = suite->phases; row && row->name; row++)
        add_row(&table, row->name, row->help, row->on_device ? " (CUDA events)" : " (host clock)");
    write_and_free(&table, markdown);

    table = table_of((const char *[]){"Metric", "What it times", NULL});
    for (const struct extra_series *row = suite->series; row && row->name; row++)
        add_row(&table, row->name, row->help, "");
    write_and_free(&table, markdown);

    table = table_of((const char *[]){"Counter", "What it counts", NULL});
    for (const struct counter *row = suite->counters; row && row->name; row++)
        add_row(&table, row->name, row->help, "");
    write_and_free(&table, markdown);
}

static int list(const struct arguments *arguments, const struct suite *const *suites)
{
    const bool markdown = argument(arguments, MARKDOWN);
    const struct suite *chosen[] = {NULL, NULL};
    struct error error;
    if (arguments->operand_count && !suite_find(suites, arguments->operands[0], chosen, &error))
        return command_refuse(&error);

    if (markdown)
        puts("# Suites\n\n"
             "Each suite is one kind of job. A [config](configs.md) sets its parameters and picks "
             "the strategies to compare.\n"
             "An opt-in strategy runs only if `strategies` names it. `rank_by` can name any phase "
             "or metric.\n"
             "`gpubench list --markdown` generates this page.\n");
    for (const struct suite *const *suite = *chosen ? chosen : suites; *suite; suite++) {
        write_suite(*suite, markdown);
        fputs(suite[1] ? "\n" : "", stdout);
    }
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    struct error error;
    struct plugins plugins;
    const bool loaded = plugins_load(&plugins, arguments->values[PLUGIN], (const char *[]){NULL},
                                     RUN_LEAST_TIMEOUT_US, &error);
    const int code = loaded ? list(arguments, plugins.extension.suites) : command_refuse(&error);
    plugins_free(&plugins);
    return code;
}

const struct command command_list = {
    .name = "list",
    .usage = "[SUITE] [OPTION...]",
    .help = "List the suites, with their parameters and strategies",
    .example = "gpubench list copy",
    .options = options,
    .most_operands = 1,
    .run = run,
};
