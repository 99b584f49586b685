#include "suites/copy/pieces.h"

struct piece pieces_merge(const struct piece *pieces, size_t count, size_t *next, bool separate)
{
    struct piece merged = {0};
    for (; *next < count; ++*next) {
        const struct piece *piece = &pieces[*next];
        if (merged.bytes == 0)
            merged = *piece;
        else if (piece->to == merged.to + merged.bytes &&
                 piece->from == merged.from + merged.bytes && !separate)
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
        if (row->bytes != above->bytes || row->to < above->to + row->bytes ||
            row->from < above->from + row->bytes)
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

bool pieces_are_packed(const struct piece *pieces, size_t count, bool destinations)
{
    for (size_t i = 1; i < count; i++) {
        const struct piece *piece = &pieces[i], *last = piece - 1;
        if (destinations ? piece->to != last->to + last->bytes
                         : piece->from != last->from + last->bytes)
            return false;
    }
    return true;
}

void pieces_sum_up(const struct piece *pieces, size_t count, size_t *offsets)
{
    for (size_t i = 0, offset = 0; i < count; offset += pieces[i++].bytes)
        offsets[i] = offset;
}

size_t pieces_find(const size_t *offsets, size_t count, size_t offset)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (offsets[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}
