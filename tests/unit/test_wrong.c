/* Strategies that are wrong on purpose, in every suite: the checks must catch each of them. */
#include "suites/alloc/loop.h"
#include "suites/common/fan.h"
#include "suites/copy/job.h"
#include "suites/layout/loop.h"
#include "suites/managed/loop.h"
#include "tests/support/measuring.h"
#include "tests/support/unit.h"

enum mistake {
    NO_MISTAKE,
    MISSES_LAST_BYTE,
    WRITES_ONE_TOO_MANY,
    WRITES_PADDING,
    CHANGES_SOURCE,
    WORKS_ONCE,
    OMITS_WAIT,
    OMITS_JOIN,
    RETURNS_EARLY,
    OVERLAPS,
    GIVES_NULL,
    MISALIGNS,
};

static enum mistake mistake;
static size_t transfers;
static struct fan fan;

/* The copy that delivers a result, with the current mistake in it. `is_last` of its use. */
static bool deliver(struct trial *t, void *to, const void *from, size_t bytes, bool is_last)
{
    if (mistake == WORKS_ONCE && transfers > 0)
        return true;
    transfers += is_last;
    bytes -= is_last && mistake == MISSES_LAST_BYTE;
    if (!fan_out(t, &fan))
        return false;
    CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, fan.streams[0]));
    if (is_last && mistake == WRITES_ONE_TOO_MANY)
        CHECK(cudaMemcpyAsync((char *)to + bytes, from, 1, cudaMemcpyDefault, fan.streams[0]));
    return mistake == OMITS_JOIN || fan_in(t, &fan);
}

static bool copy_through_a_buffer(struct trial *t)
{
    const struct copy_job *job = trial_job(t);
    char *buffer;
    if (!fan_open(t, &fan) || !own_memory(t, MEMORY_PINNED, &buffer, job->bytes))
        return false;
    while (trial_next(t) && mistake != RETURNS_EARLY) {
        for (size_t i = 0; i < job->count; i++) {
            const struct piece *piece = &job->pieces[i];
            char *staged = buffer + (mistake == OMITS_WAIT ? 0 : job->offsets[i]);
            memcpy(staged, piece->from, piece->bytes);
            if (!deliver(t, piece->to, staged, piece->bytes, i + 1 == job->count))
                return false;
        }
        if (mistake == CHANGES_SOURCE)
            *(char *)job->pieces->from ^= 1;
    }
    return true;
}

static bool place_padded(struct trial *t, struct array *array)
{
    array->view.pitch = array->row_bytes + 16;
    array->blocks = &array->view.base;
    array->block_rows = array->rows;
    array->block_count = 1;
    return own_memory(t, MEMORY_DEVICE, &array->view.base, array->rows * array->view.pitch);
}

static bool transfer_rows(struct trial *t, const struct array *array, enum cudaMemcpyKind direction)
{
    for (size_t row = 0; row < array->rows; row++) {
        char *host = array->host + row * array->row_bytes;
        char *device = array->view.base + row * array->view.pitch;
        if (direction == cudaMemcpyHostToDevice)
            CHECK(cudaMemcpyAsync(device, host, array->row_bytes, direction, trial_stream(t)));
        else if (!deliver(t, host, device, array->row_bytes, row + 1 == array->rows))
            return false;
    }
    if (mistake == WRITES_PADDING)
        CHECK(cudaMemsetAsync(array->view.base + array->row_bytes, 0, 1, trial_stream(t)));
    if (mistake == CHANGES_SOURCE && direction == cudaMemcpyHostToDevice) {
        CHECK(cudaStreamSynchronize(trial_stream(t)));
        array->host[array->bytes - 1] ^= 1;
    }
    return true;
}

static bool layout_by_rows(struct trial *t)
{
    return fan_open(t, &fan) && layout_loop(t, &(struct layout){place_padded, transfer_rows});
}

static bool place_twice(struct trial *t, struct region *region)
{
    return own_memory(t, MEMORY_PINNED, &region->host, region->bytes) &&
           own_memory(t, MEMORY_DEVICE, &region->device, region->bytes);
}

static bool upload(struct trial *t)
{
    const struct region *input = ((struct managed_job *)trial_job(t))->regions;
    CHECK(cudaMemcpyAsync(input->device, input->host, input->bytes, cudaMemcpyDefault,
                          mistake == OMITS_WAIT ? fan.streams[1] : trial_stream(t)));
    return true;
}

static bool download(struct trial *t)
{
    const struct region *output = ((struct managed_job *)trial_job(t))->outputs;
    return deliver(t, output->host, output->device, output->bytes, true);
}

static bool managed_by_copies(struct trial *t)
{
    return fan_open(t, &fan) &&
           managed_loop(t, &(struct scheme){RESIDES_TWICE, place_twice, .upload = upload,
                                            .download = download});
}

/* Each buffer has 512 bytes of the block in `state`; the mistake is in the third. */
static bool take_slot(struct trial *t, void *state, size_t index, struct buffer *buffer)
{
    (void)t;
    char *address = (char *)state + 512 * index;
    if (index == 2 && mistake == OVERLAPS)
        address -= 256;
    if (index == 2 && mistake == MISALIGNS)
        address += 128;
    if (index == 2 && (mistake == GIVES_NULL || (mistake == WORKS_ONCE && transfers++ > 0)))
        address = NULL;
    buffer->address = address;
    return true;
}

static bool alloc_by_slots(struct trial *t)
{
    struct allocator allocator = {.take = take_slot};
    return own_memory(t, MEMORY_DEVICE, &allocator.state, 4 * KIB) &&
           (mistake == RETURNS_EARLY || alloc_loop(t, &allocator));
}

static const struct subject {
    const struct suite *suite;
    bool (*run)(struct trial *t);
    const char *params;
    struct {
        enum mistake mistake;
        const char *reason;
    } mistakes[8]; /* ends with NO_MISTAKE, which must pass */
} subjects[] = {
    {&copy_suite,
     copy_through_a_buffer,
     "{'count': 3, 'size': 101, 'from_layout': 'contiguous', 'to_layout': ['contiguous', "
     "'shuffled']}",
     {{MISSES_LAST_BYTE, "at offset 100 of piece 2"},
      {WRITES_ONE_TOO_MANY, "outside the pieces"},
      {CHANGES_SOURCE, "changed the source"},
      {WORKS_ONCE, "at offset 0 of piece 0"},
      {OMITS_WAIT, "of piece 0"},
      {OMITS_JOIN, "at offset 0 of piece 0"},
      {RETURNS_EARLY, "returned before its last iteration"}}},
    {&layout_suite,
     layout_by_rows,
     "{'width': 5, 'height': 3, 'type': ['f32', 'u8']}",
     {{MISSES_LAST_BYTE, "at element 4 of row 2"},
      {WRITES_ONE_TOO_MANY, "past the end"},
      {WRITES_PADDING, "into the padding"},
      {CHANGES_SOURCE, "changed the host's inputs"},
      {WORKS_ONCE, "at element 0 of row 0"},
      {OMITS_JOIN, "at element 0 of row 0"}}},
    {&managed_suite,
     managed_by_copies,
     "{'width': 1500}",
     {{MISSES_LAST_BYTE, "in page 1"},
      {WORKS_ONCE, "in page 0"},
      {OMITS_WAIT, "in page 0"},
      {OMITS_JOIN, "in page 0"}}},
    /* The second replay is at its peak before the third buffer comes. */
    {&alloc_suite,
     alloc_by_slots,
     "[{'count': 3, 'size': 300}, {'replay': [300, 300, 300, -1]}, {'replay': [500, 300, -1, "
     "100]}]",
     {{OVERLAPS, "overlap"},
      {GIVES_NULL, "buffer 3 is null"},
      {MISALIGNS, "buffer 3 is not aligned"},
      {WORKS_ONCE, "buffer 3 is null"},
      {RETURNS_EARLY, "returned before its last iteration"}}},
};

static void expect(const struct subject *subject, const char *reason)
{
    struct rig rig;
    rig_open(&rig, suite_with(subject->suite, subject->run), "'params': %s", subject->params);
    for (size_t i = 0; i < rig.plan.case_count; i++) {
        transfers = 0;
        rig_measure(&rig, i);
        rig_expect(&rig, "own", reason ? ROW_FAILED : ROW_OK, reason);
        assert_int_equal(rig.sound, !reason);
    }
    rig_close(&rig);
}

TEST(every_mistake_is_caught_and_the_same_code_passes_without_one)
{
    FOR_EACH (subject, subjects, COUNT_OF(subjects)) {
        size_t i = 0;
        do {
            mistake = subject->mistakes[i].mistake;
            expect(subject, subject->mistakes[i++].reason);
        } while (mistake != NO_MISTAKE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mistake_is_caught_and_the_same_code_passes_without_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
