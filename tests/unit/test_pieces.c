/* Seeded properties of the joining and cutting of copies. */
#include "base/random.h"
#include "suites/copy/pieces.h"
#include "tests/support/unit.h"

enum { SEEDS = 3000, MOST_PIECES = 12, SIDE_BYTES = 512 };

static char source[SIDE_BYTES], target[SIDE_BYTES];

struct list {
    struct piece pieces[MOST_PIECES];
    size_t count, bytes;
    size_t offsets[MOST_PIECES];
};

/* On each side a piece follows the last one or leaves a gap. */
static struct list random_list(struct random *random)
{
    struct list list = {.count = 1 + random_below(random, MOST_PIECES)};
    struct piece piece = {.to = target, .from = source};
    for (size_t i = 0; i < list.count; i++) {
        piece.to += piece.bytes + (random_below(random, 4) ? 0 : random_below(random, 9));
        piece.from += piece.bytes + (random_below(random, 4) ? 0 : random_below(random, 9));
        piece.bytes = random_below(random, 4) ? random_below(random, 20) : 0;
        list.bytes += piece.bytes;
        list.pieces[i] = piece;
    }
    pieces_sum_up(list.pieces, list.count, list.offsets);
    return list;
}

/* The model: the byte at this offset, as a piece of its own whose size is its place in its piece.
 */
static struct piece byte_at(const struct list *list, size_t offset)
{
    assert_true(offset < list->bytes);
    size_t i = 0;
    while (offset >= list->pieces[i].bytes)
        offset -= list->pieces[i++].bytes;
    struct piece byte = list->pieces[i];
    byte.to += offset;
    byte.from += offset;
    byte.bytes = offset;
    return byte;
}

static bool continues(const struct piece *run, size_t at, struct piece byte, bool separate)
{
    return byte.to == run->to + at && byte.from == run->from + at &&
           (!separate || byte.bytes > 0 || at == 0);
}

TEST(merging_covers_every_byte_in_the_fewest_copies_that_cross_no_allocation)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const struct list list = random_list(&(struct random){.seed = seed});
        const bool separate = seed % 3 == 0;
        size_t offset = 0;
        for (size_t next = 0; next < list.count;) {
            const struct piece run = pieces_merge(list.pieces, list.count, &next, separate);
            assert_true(run.bytes > 0 || list.bytes == 0);
            for (size_t at = 0; at < run.bytes; at++)
                assert_true(continues(&run, at, byte_at(&list, offset++), separate));
            assert_false(offset < list.bytes &&
                         continues(&run, run.bytes, byte_at(&list, offset), separate));
        }
        assert_int_equal(offset, list.bytes);
    }
}

static void spoil(struct piece *row, size_t how)
{
    row->bytes += how == 0;
    row->to += how == 1;
    row->from += how == 2;
}

TEST(rows_are_found_only_where_every_piece_fits)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random random = {.seed = seed};
        const size_t count = 3 + random_below(&random, 8), bytes = 1 + random_below(&random, 20);
        const size_t to_step = bytes + random_below(&random, 3),
                     from_step = bytes + random_below(&random, 9);
        struct piece rows[MOST_PIECES];
        for (size_t i = 0; i < count; i++)
            rows[i] = (struct piece){target + 1 + i * to_step, source + i * from_step, bytes};

        size_t to_pitch, from_pitch;
        assert_true(pieces_form_rows(rows, count, &to_pitch, &from_pitch));
        assert_int_equal(to_pitch, to_step);
        assert_int_equal(from_pitch, from_step);
        assert_int_equal(pieces_are_packed(rows, count, true), to_step == bytes);
        assert_int_equal(pieces_are_packed(rows, count, false), from_step == bytes);
        const struct piece backwards[] = {rows[1], rows[0]};
        assert_false(pieces_form_rows(backwards, 2, &to_pitch, &from_pitch));
        spoil(&rows[random_below(&random, count)], seed % 3);
        assert_false(pieces_form_rows(rows, count, &to_pitch, &from_pitch));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merging_covers_every_byte_in_the_fewest_copies_that_cross_no_allocation),
        cmocka_unit_test(rows_are_found_only_where_every_piece_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
