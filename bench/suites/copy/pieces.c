#include "suites/copy/pieces.h"

static bool same_blocks(const struct piece *a, const struct piece *b)
{
    return a->to_block == b->to_block && a->from_block == b->from_block;
}

struct piece pieces_merge(const struct piece *pieces, size_t count, size_t *next, bool blind)
{
    struct piece merged = {0};
    for (; *next < count; ++*next) {
        const struct piece *piece = &pieces[*next];
        if (merged.bytes == 0)
            merged = *piece;
        else if (piece->to == merged.to + merged.bytes &&
                 piece->from == merged.from + merged.bytes &&
                 (blind || same_blocks(piece, &merged)))
            merged.bytes += piece->bytes;
        else if (piece->bytes > 0)
            break;
    }
    return merged;
}

bool pieces_form_rows(const struct piece *pieces, size_t count, size_t *to_pitch,
                      size_t *from_pitch)
{
    *to_pitch = *from_pitch = pieces[0].bytes;
    for (size_t i = 1; i < count; i++) {
        const struct piece *row = &pieces[i], *above = row - 1;
        if (row->bytes != above->bytes || !same_blocks(row, above) ||
            row->to < above->to + row->bytes || row->from < above->from + row->bytes)
            return false;
        const size_t to_step = (size_t)(row->to - above->to);
        const size_t from_step = (size_t)(row->from - above->from);
        if (i > 1 && (to_step != *to_pitch || from_step != *from_pitch))
            return false;
        *to_pitch = to_step;
        *from_pitch = from_step;
    }
    return true;
}

struct slice slice_start(const struct piece *pieces, size_t count, size_t offset, size_t bytes)
{
    /* The last piece that starts at or before the offset. */
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (pieces[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return (struct slice){pieces + low, offset, offset + bytes};
}
