#include "report/figures/gallery.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/figures/gnuplot.h"
#include "report/markup/escape.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_NAME = 60, KEPT_END = 24 };

/* At most 60 small letters, digits and dashes, and never none. A long text loses its middle. */
static char *plain_name(const char *text)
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

const char *gallery_stem(struct gallery *gallery, const char *text)
{
    char *plain = plain_name(text), *stem = text_copy(plain);
    const size_t known = gallery->stems.count;
    for (size_t number = 2; names_add(&gallery->stems, stem) < known; number++) {
        free(stem);
        stem = text_format("%s-%zu", plain, number);
    }
    free(plain);
    return stem;
}

void gallery_add(struct gallery *gallery, const char *name, const char *heading,
                 const char *caption, struct plot plot)
{
    gallery->figures = memory_extend(gallery->figures, gallery->count, sizeof *gallery->figures);
    gallery->figures[gallery->count++] =
        (struct figure){text_copy(name), text_copy(heading), text_copy(caption), plot};
}

/* A gallery on its way to its folder. */
struct saving {
    const char *folder;
    struct names shipped_names, shipped_texts; /* the scripts read so far */
    struct picture *pictures;
    size_t picture_count;
    bool failed; /* then `error` has the first cause */
    struct error error;
};

static void fail(struct saving *saving, const struct error *error)
{
    if (!saving->failed)
        saving->error = *error;
    saving->failed = true;
}

static const char *shipped_script(struct saving *saving, const char *script)
{
    struct names *texts = &saving->shipped_texts;
    const size_t place = names_add(&saving->shipped_names, script);
    if (place < texts->count)
        return texts->items[place];

    char *name = text_format("gnuplot/%s.gp", script), *path = file_shipped(name);
    struct error error;
    size_t length;
    error_set(&error, "share/gpubench/%s is missing from this installation", name);
    char *text = path ? file_read(path, MIB, &length, &error) : NULL;
    if (!text)
        fail(saving, &error);
    texts->items = memory_extend(texts->items, texts->count, sizeof *texts->items);
    texts->items[texts->count++] = text ? text : text_copy("");
    free(path);
    free(name);
    return texts->items[place];
}

static char *whole_script(struct saving *saving, const char *name, const struct plot *plot)
{
    return text_format("# To draw this figure again, in this folder:  gnuplot %s.gp\n"
                       "# Or as png or pdf:  gnuplot -e 'format = \"pdf\"' %s.gp\n\n"
                       "set encoding utf8\nname = \"%s\"\n%s\n%s\n%s\n%s\n%s",
                       name, name, name, plot->variables_text, shipped_script(saving, "style"),
                       plot->labels_text, plot->framed ? shipped_script(saving, "frame") : "",
                       shipped_script(saving, plot->script));
}

static void save(struct saving *saving, const char *name, const char *ending, const char *bytes,
                 size_t length)
{
    char *path = text_format("%s/%s.%s", saving->folder, name, ending);
    struct output output;
    struct error error;
    const bool opened = output_open(&output, path, &error);
    output.derived = true;
    if (opened)
        fwrite(bytes, 1, length, output.stream);
    if (!opened || !output_commit(&output, &error))
        fail(saving, &error);
    free(path);
}

static void save_sources(struct saving *saving, const struct figure *figure)
{
    char *script = whole_script(saving, figure->name, &figure->plot), *caption;
    size_t length;
    FILE *stream = memory_require(open_memstream(&caption, &length));
    escape_plain(stream, figure->caption);
    fputc('\n', stream);
    fclose(stream);
    if (!saving->failed) {
        save(saving, figure->name, "gp", script, strlen(script));
        save(saving, figure->name, "dat", figure->plot.data_text, strlen(figure->plot.data_text));
        save(saving, figure->name, "txt", caption, length);
    }
    free(caption);
    free(script);
}

static void order(struct saving *saving, const char *name, const struct plot *plot,
                  const char *format)
{
    saving->pictures =
        memory_extend(saving->pictures, saving->picture_count, sizeof *saving->pictures);
    saving->pictures[saving->picture_count++] =
        (struct picture){whole_script(saving, name, plot), plot->data_text, format};
}

static void save_picture(struct saving *saving, const char *name, const struct picture *picture)
{
    if (picture->bytes) {
        save(saving, name, picture->format, picture->bytes, picture->length);
        return;
    }
    char *path = text_format("%s/%s.%s", saving->folder, name, picture->format);
    struct error error;
    error_set(&error, "%s: %s", path, picture->failure);
    fail(saving, &error);
    unlink(path); /* no older picture may stand in for this one */
    free(path);
}

static void draw(struct saving *saving, struct gallery *gallery, const char *const *formats)
{
    struct names files = {0};
    names_add(&files, "svg");
    for (; *formats; formats++)
        names_add(&files, *formats);
    FOR_EACH (figure, gallery->figures, gallery->count) {
        for (size_t i = 0; i < files.count; i++)
            order(saving, figure->name, &figure->plot, files.items[i]);
        if (figure->phone_plot.script)
            order(saving, figure->name, &figure->phone_plot, "svg");
    }
    gnuplot_draw(saving->pictures, saving->picture_count);

    for (size_t i = 0, next = 0; next < saving->picture_count; i++) {
        struct figure *figure = &gallery->figures[i];
        const char *svg = saving->pictures[next].bytes;
        for (size_t j = 0; j < files.count; j++)
            save_picture(saving, figure->name, &saving->pictures[next++]);
        const char *phone_svg = figure->phone_plot.script ? saving->pictures[next++].bytes : NULL;
        figure->svg = svg ? text_copy(svg) : NULL;
        figure->phone_svg = phone_svg ? text_copy(phone_svg) : NULL;
    }
    free(files.items);
}

static void free_texts(struct names texts)
{
    for (size_t i = 0; i < texts.count; i++)
        free((char *)texts.items[i]);
    free(texts.items);
}

bool gallery_save(struct gallery *gallery, const char *folder, const char *const *formats,
                  struct error *error)
{
    struct saving saving = {folder};
    FOR_EACH (figure, gallery->figures, gallery->count)
        save_sources(&saving, figure);
    if (formats && !saving.failed)
        draw(&saving, gallery, formats);

    FOR_EACH (picture, saving.pictures, saving.picture_count) {
        free((char *)picture->script);
        free(picture->bytes);
        free(picture->failure);
    }
    free(saving.pictures);
    free(saving.shipped_names.items);
    free_texts(saving.shipped_texts);
    *error = saving.error;
    return !saving.failed;
}

void gallery_free(struct gallery *gallery)
{
    for (size_t i = 0; i < gallery->count; i++) {
        struct figure *figure = &gallery->figures[i];
        free(figure->name);
        free(figure->heading);
        free(figure->caption);
        plot_free(&figure->plot);
        plot_free(&figure->phone_plot);
        free(figure->svg);
        free(figure->phone_svg);
    }
    free(gallery->figures);
    free_texts(gallery->stems);
    selection_free(&gallery->wanted);
    renames_free(&gallery->renames);
}
