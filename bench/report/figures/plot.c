#include "report/figures/plot.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/markup/escape.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_NAME = 60, KEPT_END = 24, CANNOT_RUN = 127 };

/* Runs gnuplot in the folder, with no shell between. What it prints becomes the error. */
static bool run_gnuplot(const char *folder, char *const *words, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot start gnuplot: %s", strerror(errno));
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        if (chdir(folder) == 0)
            execvp(words[0], words);
        _exit(CANNOT_RUN);
    }
    close(ends[1]);

    FILE *stream = memory_require(fdopen(ends[0], "r"));
    char said[sizeof error->text] = "", line[sizeof said];
    while (fgets(line, sizeof line, stream))
        if (*line != '\n')
            memcpy(said, line, sizeof said); /* the cause comes last */
    fclose(stream);
    said[strcspn(said, "\n")] = '\0';

    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        return error_set(error, "gnuplot failed: %s", *said ? said : "it gave no cause");
    return true;
}

bool plot_available(struct error *error)
{
    return run_gnuplot(".", (char *const[]){"gnuplot", "--version", NULL}, error) ||
           error_set(error, "figures need gnuplot; on Debian or Ubuntu, install it "
                            "with: sudo apt-get install gnuplot-nox");
}

char *plot_name(const char *text)
{
    char *name = memory_new(strlen(text) + 1, 1);
    size_t length = 0;
    for (bool gap = false; *text; text++) {
        const bool kept = isalnum((unsigned char)*text);
        if (kept && gap && length)
            name[length++] = '-';
        if (kept)
            name[length++] = (char)tolower((unsigned char)*text);
        gap = !kept;
    }
    /* The end tells most: a row's strategy, or the benchmark after a result's name. */
    char *fitting = length > LONGEST_NAME ? text_format("%.*s-%s", LONGEST_NAME - KEPT_END - 1,
                                                        name, name + length - KEPT_END)
                                          : text_copy(length ? name : "figure");
    free(name);
    return fitting;
}

void plot_begin(struct plot *plot, const char *folder, const char *name)
{
    *plot = (struct plot){.folder = text_copy(folder), .name = text_copy(name)};
    plot->data = memory_require(open_memstream(&plot->data_text, &plot->data_length));
    plot->variables =
        memory_require(open_memstream(&plot->variables_text, &plot->variables_length));
    fprintf(plot->variables,
            "# To draw this figure again, in this folder:  gnuplot %s.gp\n"
            "# Or as png or pdf:  gnuplot -e 'format = \"pdf\"' %s.gp\n\nset encoding utf8\n",
            name, name);
    plot_text(plot, "name", name);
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

static bool append_script(struct plot *plot, const char *script, struct error *error)
{
    char *name = text_format("gnuplot/%s.gp", script), *path = file_shipped(name), *text = NULL;
    size_t length;
    if (path)
        text = file_read(path, MIB, &length, error);
    else
        error_set(error, "share/gpubench/%s is missing from this installation", name);
    const bool found = text != NULL;
    if (found)
        fprintf(plot->variables, "\n%s", text);
    free(text);
    free(path);
    free(name);
    return found;
}

static bool save(const struct plot *plot, const char *ending, const char *text, struct error *error)
{
    char *path = text_format("%s/%s.%s", plot->folder, plot->name, ending);
    struct output output;
    const bool opened = output_open(&output, path, error);
    free(path);
    if (opened)
        fputs(text, output.stream);
    return opened && output_commit(&output, error);
}

bool plot_save(struct plot *plot, const char *const *scripts, struct error *error)
{
    bool whole = append_script(plot, "style", error);
    for (; whole && *scripts; scripts++)
        whole = append_script(plot, *scripts, error);
    fclose(plot->data);
    fclose(plot->variables);
    const bool saved = whole && save(plot, "dat", plot->data_text, error) &&
                       save(plot, "gp", plot->variables_text, error);
    free(plot->data_text);
    free(plot->variables_text);
    free(plot->folder);
    free(plot->name);
    return saved;
}

bool plot_draw(const char *folder, const char *name, const char *format, struct error *error)
{
    char *picture = text_format("%s/%s.%s", folder, name, format);
    char *choice = text_format("format = \"%s\"", format), *script = text_format("./%s.gp", name);
    char *const words[] = {"gnuplot", "--default-settings", "-e", choice, script, NULL};

    /* gnuplot can fail to write and still exit 0, so no older picture may stand in for this one. */
    unlink(picture);
    struct stat status;
    const bool drawn =
        run_gnuplot(folder, words, error) && ((stat(picture, &status) == 0 && status.st_size > 0) ||
                                              error_set(error, "gnuplot wrote nothing"));
    if (!drawn) {
        unlink(picture);
        error_locate(error, "%s", picture);
    }
    free(picture);
    free(choice);
    free(script);
    return drawn;
}
