/* The kernels `convert`, `add` and `table`, which can leave some of the pages alone. */
#include "suites/common/driver.h"
#include "suites/common/threads.h"
#include "suites/managed/host_side.h"

#include <string.h>

static struct field_shape shape_of(const struct value *values)
{
    struct field_shape shape = {.floats = 1};
    for (size_t i = MANAGED_WIDTH; i <= MANAGED_DEPTH; i++)
        shape.floats = size_multiply(shape.floats, (size_t)values[i].number);
    const bool tabled = values[MANAGED_KERNEL].number == FIELD_TABLE;
    shape.part_floats =
        size_divide_up(shape.floats, tabled ? (size_t)values[MANAGED_CHUNKS].number : 1);
    shape.parts = size_divide_up(shape.floats, shape.part_floats);
    shape.part_pages = size_divide_up(shape.part_floats, FIELD_PAGE_FLOATS);
    shape.visits = managed_share(shape.parts * shape.part_pages, &values[MANAGED_TOUCH]);
    return shape;
}

static size_t input_count(enum field_kernel kernel)
{
    return kernel == FIELD_ADD ? 2 : 1;
}

static struct footprint footprint(const struct value *values)
{
    const size_t arrays = input_count((enum field_kernel)values[MANAGED_KERNEL].number) + 1;
    const struct field_shape shape = shape_of(values);
    const size_t bytes = size_multiply(shape.floats, arrays * sizeof(float));
    const size_t regions = arrays * shape.parts + 1;
    const size_t held = size_add(
        bytes, size_min(size_add(bytes, regions * host_page_bytes()), regions * DRIVER_PAGE_BYTES));
    return (struct footprint){bytes, held, held};
}

static bool prepare(struct trial *t, const struct value *values)
{
    struct managed_job *job = trial_job(t);
    const struct field_shape shape = shape_of(values);
    job->call = (struct field_call){(enum field_kernel)values[MANAGED_KERNEL].number, shape};
    job->overwrites_output = shape.visits == shape.parts * shape.part_pages;

    const size_t data_regions = (input_count(job->call.kernel) + 1) * shape.parts;
    size_t floats_to_read = managed_share(shape.floats, &values[MANAGED_READBACK]);
    job->regions = trial_memory(t, data_regions + 1, sizeof *job->regions);
    job->output_count = shape.parts;
    job->outputs = job->regions + data_regions - shape.parts;
    for (; job->region_count < data_regions; job->region_count++) {
        struct region *region = &job->regions[job->region_count];
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): with no parts there are no regions
        const size_t floats = field_part_floats(shape, job->region_count % shape.parts);
        region->bytes = floats * sizeof(float);
        region->is_output = region >= job->outputs;
        if (region->is_output) {
            region->read_bytes = size_min(floats, floats_to_read) * sizeof(float);
            floats_to_read -= region->read_bytes / sizeof(float);
        }
    }
    if (job->call.kernel == FIELD_TABLE) {
        job->table = &job->regions[job->region_count++];
        job->table->bytes = data_regions * sizeof(float *);
    }
    return true;
}

static void bind(struct managed_job *job)
{
    job->call.a = job->regions[0].device;
    job->call.b = job->call.kernel == FIELD_ADD ? job->regions[1].device : NULL;
    job->call.out = job->outputs->device;
    if (job->table) {
        void **pointers = job->table->host;
        for (size_t i = 0; i + 1 < job->region_count; i++)
            pointers[i] = job->regions[i].device;
        job->call.table = job->table->device;
    }
}

static uint32_t key_of(const struct managed_job *job, size_t region)
{
    return (uint32_t)random_at(random_at(job->seed, job->exchange), region);
}

/* Cheap enough to vectorise, so that writing is bound by memory as a real producer's would be. */
static float input_at(uint32_t key, size_t index)
{
    const uint32_t bits = ((uint32_t)index + key) * 0x9E3779B1U;
    return (float)(int32_t)((bits ^ bits >> 15) & 0xFFFF);
}

static void write_inputs(const struct managed_job *job)
{
    for (size_t r = 0; &job->regions[r] < job->outputs; r++) {
        float *floats = job->regions[r].host;
        const size_t bytes = job->regions[r].bytes, count = bytes / sizeof *floats;
        const uint32_t key = key_of(job, r);
#pragma omp parallel for simd num_threads(host_team(job, bytes))                                   \
    schedule(dynamic, host_share(job, bytes))
        for (size_t i = 0; i < count; i++)
            floats[i] = input_at(key, i);
    }
}

static bool launch(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    CHECK(launch_field(&job->call, 0, job->call.shape.visits, trial_stream(t)));
    return true;
}

/* Pages `first` to `end` of one part: upload, every pass, and download. */
static bool send_slice(struct trial *t, size_t part, size_t first, size_t end, cudaStream_t stream)
{
    const struct managed_job *job = trial_job(t);
    const struct field_shape shape = job->call.shape;
    const size_t page_bytes = FIELD_PAGE_FLOATS * sizeof(float);
    for (size_t input = 0; input < input_count(job->call.kernel); input++)
        if (!region_copy(t, &job->regions[input * shape.parts + part], first * page_bytes,
                         end * page_bytes, stream))
            return false;

    const size_t visit = field_visits_before(shape, part * shape.part_pages + first);
    const size_t visits = field_visits_before(shape, part * shape.part_pages + end) - visit;
    for (size_t pass = 0; visits > 0 && pass < job->passes; pass++)
        CHECK(launch_field(&job->call, visit, visits, stream));
    return region_copy(t, &job->outputs[part], first * page_bytes, end * page_bytes, stream);
}

static bool send_slices(struct trial *t, const struct fan *fan)
{
    const struct managed_job *job = trial_job(t);
    const size_t pages = job->call.shape.part_pages;
    const size_t step = size_max(size_divide_up(pages, MANAGED_SLICES),
                                 MANAGED_LEAST_SLICE_BYTES / sizeof(float) / FIELD_PAGE_FLOATS);
    if ((job->table && !region_copy(t, job->table, 0, SIZE_MAX, trial_stream(t))) ||
        !fan_out(t, fan))
        return false;

    for (size_t part = 0, sent = 0; part < job->call.shape.parts; part++)
        for (size_t first = 0; first < pages; first += step)
            if (!send_slice(t, part, first, size_min(first + step, pages),
                            fan->streams[sent++ % FAN_STREAMS]))
                return false;
    return fan_in(t, fan);
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Adds what the host should have read of this page to `*checksum`. */
static bool page_is_right(const struct managed_job *job, size_t number, uint64_t *checksum)
{
    const struct field_shape shape = job->call.shape;
    const struct field_page page = field_page_at(shape, number);
    const bool visited =
        field_visits_before(shape, number + 1) > field_visits_before(shape, number);
    const bool adds = job->call.kernel == FIELD_ADD;
    const uint32_t a = key_of(job, page.part), b = key_of(job, shape.parts + page.part);
    const float *floats = job->outputs[page.part].host;
    const size_t read_count = job->outputs[page.part].read_bytes / sizeof *floats;

    uint32_t differences = 0;
    uint64_t sum = 0;
    for (size_t i = page.first; i < page.first + page.count; i++) {
        const float result = input_at(a, i) + (adds ? input_at(b, i) : FIELD_KELVIN);
        const uint32_t right = visited ? bits_of(result) : UINT32_MAX;
        differences |= right ^ bits_of(floats[i]);
        sum += i < read_count ? right : 0;
    }
    *checksum += sum;
    return differences == 0;
}

static size_t bytes_of(const struct managed_job *job)
{
    return job->call.shape.floats * (input_count(job->call.kernel) + 1) * sizeof(float);
}

static bool check(struct trial *t, uint64_t *checksum)
{
    const struct managed_job *job = trial_job(t);
    const size_t pages = job->call.shape.parts * job->call.shape.part_pages;
    size_t wrong = SIZE_MAX;
    uint64_t sum = 0;
#pragma omp parallel for num_threads(threads_for(bytes_of(job), job->host_threads)) reduction(min : wrong) reduction(+ : sum)
    for (size_t page = 0; page < pages; page++)
        if (!page_is_right(job, page, &sum))
            wrong = size_min(wrong, page);
    *checksum = sum;

    FOR_EACH (r, job->outputs, job->output_count)
        threads_evict(r->host, r->bytes, job->host_threads);
    return wrong == SIZE_MAX ||
           trial_fail(t, "wrong data: in page %zu of the result's %zu", wrong, pages);
}

const struct managed_kernel managed_by_pages = {
    .footprint = footprint,
    .prepare = prepare,
    .bind = bind,
    .write_inputs = write_inputs,
    .launch = launch,
    .send_slices = send_slices,
    .check = check,
    .poison = 0xFF, /* each float a NaN */
};
