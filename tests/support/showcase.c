#include "tests/support/showcase.h"

#include "base/memory.h"
#include "base/text.h"
#include "tests/support/made_up.h"

#include <stdlib.h>

static const struct {
    const char *name;
    double us, us_a_piece, gb_s, setup_us;
} copiers[] = {
    {"split", 6, 3, 50, 0},         {"split-sync", 5, 9, 45, 0},
    {"streams", 14, 2.6, 50, 40},   {"merged", 6.05, 3, 50, 0},
    {"pack", 9, 0.02, 5, 300},      {"pipeline", 25, 0.02, 28, 9000},
    {"kernel", 14, 0.002, 44, 900}, {"batch", 12, 1.1, 50, 0},
    {"graph", 11, 2.9, 50, 2000},   {"register", 14.1, 0.002, 44, 4000},
    {"novel", 30, 0.3, 12, 0},
};

static void add_copy(struct result *result, char *id, double count, double size, double slowness)
{
    struct result_case *c = made_up_case(result, "copy", id, count * size);
    free(id);
    made_up_ceiling(c, slowness * (8 + c->bytes / 52e3));
    for (size_t i = 0; i < COUNT_OF(copiers); i++) {
        const double us =
            copiers[i].us + count * copiers[i].us_a_piece + c->bytes / 1e3 / copiers[i].gb_s;
        made_up_series(made_up_row(c, copiers[i].name, slowness * us), "setup",
                       copiers[i].setup_us);
    }
    row_reject(made_up_row(c, "2d", 1), ROW_SKIPPED, "the pieces lie at no fixed stride");
}

static void add_copies(struct result *result)
{
    add_copy(result, text_copy("one/count=1000/size=1024"), 1000, 1024, 1);
    for (int count = 1; count <= 65536; count *= 4)
        add_copy(result, text_format("line/count=%d/size=1024", count), count, 1024, 1);
    for (int count = 1; count <= 10000; count *= 10)
        for (int size = 256; size <= 1 << 20; size *= 16)
            add_copy(result, text_format("grid/count=%d/size=%d", count, size), count, size, 1);
    for (int count = 1; count <= 256; count *= 16)
        for (int size = 256; size <= 65536; size *= 16)
            for (int pinned = 0; pinned < 2; pinned++)
                add_copy(result,
                         text_format("cube/count=%d/size=%d/from=%s", count, size,
                                     pinned ? "pinned" : "pageable"),
                         count, size, 2 - pinned);
    add_copy(result, text_copy("words/from=pinned/to=device"), 16, 1024, 1);
    add_copy(result, text_copy("words/from=device/to=pinned"), 64, 1024, 1);
}

static void add_alloc(struct result *result, size_t size)
{
    char *id = text_format("sizes/count=256/size=%zu", size);
    struct result_case *c = made_up_case(result, "alloc", id, 256 * (double)size);
    free(id);
    const double blocks = size > MIB ? 256 : c->bytes / (2 * MIB);
    const struct {
        const char *name;
        double us, reserved;
    } rows[] = {{"separate", 500 + 80 * blocks, blocks * 2 * MIB},
                {"single", 270, c->bytes + MIB},
                {"pool", 200 + blocks, c->bytes + 32 * MIB}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct row *row = made_up_row(c, rows[i].name, rows[i].us);
        made_up_series(row, "alloc", rows[i].us * 0.6);
        made_up_series(row, "free", rows[i].us * 0.4);
        row_set_counter(row, "requested_bytes", c->bytes);
        row_set_counter(row, "reserved_bytes", rows[i].reserved);
    }
}

static void add_layout(struct result *result, int width, int height)
{
    static const char *const names[] = {"linear", "pitched", "rows"};
    char *id = text_format("shapes/width=%d/height=%d", width, height);
    struct result_case *c = made_up_case(result, "layout", id, 12.0 * width * height);
    free(id);
    free(c->rank_by);
    c->rank_by = text_copy("kernel");
    for (int i = 0; i < 3; i++) {
        const double kernel = c->bytes / 26e5 * (i ? 0.4 + 0.55 * i + 12.0 / width : 1);
        const double upload = c->bytes / 75e3 * (1 + 0.3 * i);
        struct row *row = made_up_row(c, names[i], 1.5 * upload + kernel);
        made_up_series(row, "upload", upload);
        made_up_series(row, "kernel", kernel);
        made_up_series(row, "download", upload / 2);
        row_set_counter(row, "kernel_gb_s", c->bytes / 1e3 / kernel);
    }
}

struct result showcase_result(void)
{
    static const size_t sizes[] = {256 * KIB, 512 * KIB, MIB, MIB + 1, 2 * MIB};
    static const int widths[] = {1, 33, 1023, 1024};

    struct result result = made_up_result();
    add_copies(&result);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        add_alloc(&result, sizes[i]);
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        add_layout(&result, widths[i], widths[i] < 100 ? 1 << 20 : 65536);
    struct result_case *nothing = made_up_case(&result, "managed", "nothing", 1024);
    row_reject(made_up_row(nothing, "managed", 1), ROW_SKIPPED, "managed memory is switched off");
    row_reject(made_up_row(nothing, "system", 1), ROW_SKIPPED, "managed memory is switched off");
    made_up_decide(&result);
    return result;
}

struct result showcase_rivalled_from(int first_rivalled, int cases)
{
    struct result result = made_up_result();
    for (int i = 0; i < cases; i++) {
        char *id = text_format("b/count=%d/size=%d", 1 + i / 2, 1 + i % 2);
        struct result_case *c = made_up_case(&result, "copy", id, 1000);
        made_up_row(c, "a", 20);
        struct row *rival = made_up_row(c, "b", 10);
        if (i < first_rivalled)
            row_reject(rival, ROW_SKIPPED, "it cannot");
        free(id);
    }
    made_up_decide(&result);
    return result;
}
