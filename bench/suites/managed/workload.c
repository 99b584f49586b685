/* The managed suite's shapes and checks. The memory itself is each strategy's own. */
#include "measure/unified.h"
#include "suites/common/driver.h"
#include "suites/common/threads.h"
#include "suites/managed/host_side.h"
#include "suites/managed/migration.h"

static size_t share_of(size_t whole, const struct value *share)
{
    return size_divide_up(size_multiply(whole, (size_t)share->number), SHARE_WHOLE);
}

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
    shape.visits = share_of(shape.parts * shape.part_pages, &values[MANAGED_TOUCH]);
    return shape;
}

static size_t input_count(const struct value *values)
{
    return values[MANAGED_KERNEL].number == FIELD_ADD ? 2 : 1;
}

static size_t data_bytes(const struct value *values)
{
    return size_multiply(shape_of(values).floats, (input_count(values) + 1) * sizeof(float));
}

struct footprint managed_footprint(const struct value *values)
{
    const size_t bytes = data_bytes(values);
    const size_t regions = (input_count(values) + 1) * shape_of(values).parts + 1;
    const size_t held = size_add(
        bytes, size_min(size_add(bytes, regions * host_page_bytes()), regions * DRIVER_PAGE_BYTES));
    return (struct footprint){size_multiply(bytes, (size_t)values[MANAGED_EXCHANGES].number),
                              size_add(held, L2_ALLOWANCE_BYTES), held};
}

static void lay_out_regions(struct trial *t, struct managed_job *job, size_t unread_floats)
{
    const struct field_shape shape = job->call.shape;
    const size_t data_regions = (job->input_count + 1) * shape.parts;
    job->regions = trial_memory(t, data_regions + 1, sizeof *job->regions);
    job->outputs = job->regions + job->input_count * shape.parts;
    for (; job->region_count < data_regions; job->region_count++) {
        struct region *region = &job->regions[job->region_count];
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): with no parts there are no regions
        const size_t floats = field_part_floats(shape, job->region_count % shape.parts);
        region->bytes = floats * sizeof(float);
        region->is_output = region >= job->outputs;
        if (region->is_output) {
            region->read_bytes = size_min(floats, unread_floats) * sizeof(float);
            unread_floats -= region->read_bytes / sizeof(float);
        }
    }
    if (job->call.kernel == FIELD_TABLE) {
        job->table = &job->regions[job->region_count++];
        job->table->bytes = data_regions * sizeof(float *);
    }
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    struct managed_job *job = trial_job(t);
    *job = (struct managed_job){
        .call = {(enum field_kernel)values[MANAGED_KERNEL].number, shape_of(values)},
        .passes = (size_t)values[MANAGED_PASSES].number,
        .exchanges = (size_t)values[MANAGED_EXCHANGES].number,
        .bytes = data_bytes(values),
        .threads = threads_chosen(&values[MANAGED_THREADS]),
        .host_threads = host_threads(""),
        .input_count = input_count(values),
        .seed = seed,
    };
    lay_out_regions(t, job, share_of(job->call.shape.floats, &values[MANAGED_READBACK]));
    return l2_open(t, &job->l2);
}

static bool reset(struct trial *t, uint64_t seed)
{
    struct managed_job *job = trial_job(t);
    job->seed = seed;
    job->checksum = UINT64_MAX;
    FOR_EACH (r, job->outputs, job->call.shape.parts) {
        threads_fill(r->host, MANAGED_POISON, r->bytes, job->host_threads);
        if (job->residence == RESIDES_TWICE)
            CHECK(cudaMemsetAsync(r->device, MANAGED_POISON, r->bytes, trial_stream(t)));
    }
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    return true;
}

static bool settle(struct trial *t)
{
    const struct managed_job *job = trial_job(t);
    return job->residence < RESIDES_MIGRATING || migration_start_over(t);
}

static bool check(struct trial *t)
{
    struct managed_job *job = trial_job(t);

    /* What the host does not read stays on the device, and must be right there. */
    FOR_EACH (r, job->outputs, job->call.shape.parts)
        if (job->residence == RESIDES_TWICE && r->read_bytes < r->bytes)
            CHECK(cudaMemcpyAsync((char *)r->host + r->read_bytes,
                                  (char *)r->device + r->read_bytes, r->bytes - r->read_bytes,
                                  cudaMemcpyDeviceToHost, trial_stream(t)));
    CHECK(cudaStreamSynchronize(trial_stream(t)));
    job->migrating_strategy_ran |= job->residence >= RESIDES_MIGRATING;
    return host_check_result(t, job);
}

static const char *summarize(const void *job, struct result_case *c)
{
    (void)c;
    if (((const struct managed_job *)job)->migrating_strategy_ran)
        return NULL;
    return "no managed strategy ran, so this says nothing of managed memory";
}

const struct workload managed_workload = {
    .job_bytes = sizeof(struct managed_job),
    .prepare = prepare,
    .begin = unified_begin,
    .reset = reset,
    .settle = settle,
    .check = check,
    .summarize = summarize,
};
