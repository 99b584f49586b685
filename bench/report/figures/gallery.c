#include "report/figures/gallery.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/figures/plot.h"

#include <stdlib.h>

const char *gallery_stem(struct gallery *gallery, const char *text)
{
    char *plain = plot_name(text), *stem = text_copy(plain);
    const size_t known = gallery->stems.count;
    for (size_t number = 2; names_add(&gallery->stems, stem) < known; number++) {
        free(stem);
        stem = text_format("%s-%zu", plain, number);
    }
    free(plain);
    return stem;
}

void gallery_add(struct gallery *gallery, const char *name, const char *caption)
{
    gallery->figures = memory_extend(gallery->figures, gallery->count, sizeof *gallery->figures);
    gallery->figures[gallery->count++] = (struct figure){text_copy(name), text_copy(caption)};
}

void gallery_fail(struct gallery *gallery, const struct error *error)
{
#pragma omp critical
    if (!gallery->failed) {
        gallery->failed = true;
        gallery->error = *error;
    }
}

void gallery_draw(struct gallery *gallery, const char *const *formats)
{
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < gallery->count; i++) {
        struct figure *figure = &gallery->figures[i];
        struct error error;
        bool drawn = figure->drawn = plot_draw(gallery->folder, figure->name, "svg", &error);
        for (const char *const *format = formats; drawn && *format; format++)
            drawn = text_equal(*format, "svg") ||
                    plot_draw(gallery->folder, figure->name, *format, &error);
        if (!drawn)
            gallery_fail(gallery, &error);
    }
}

void gallery_free(struct gallery *gallery)
{
    for (size_t i = 0; i < gallery->count; i++) {
        free(gallery->figures[i].name);
        free(gallery->figures[i].caption);
    }
    for (size_t i = 0; i < gallery->stems.count; i++)
        free((char *)gallery->stems.items[i]);
    free(gallery->stems.items);
    free(gallery->figures);
    free(gallery->folder);
}
