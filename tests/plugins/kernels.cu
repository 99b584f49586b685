/* Kernels for the emulated device: right ones that use each optional member, and wrong ones. With
 * -DCHANGED it is a newer build, whose `twice` gives other results. */
#include "tests/emulator/emulator.h"

#include <cstdlib>
#include <gpubench/plugin.h>
#include <launch.cuh>
#include <unistd.h>

enum mistake {
    NONE,
    WRITES_NOTHING,
    WRITES_PADDING,
    IGNORES_PITCH,
    SKIPS_BORDER,
    ROUNDS_OFF,
    IS_OFF,
    IS_OFF_INSIDE,
    ADDS_TO_OUTPUT,
    CHANGES_INPUT,
};

#ifdef CHANGED
constexpr float factor = 3;
#else
constexpr float factor = 2;
#endif

/* A block a row. */
static __global__ void twice(gpubench_array in, gpubench_array out, mistake how)
{
    const size_t y = blockIdx.x, z = blockIdx.y, row = z * in.height + y;
    const float *from =
        how == IGNORES_PITCH ? (float *)in.data + row * in.width : (float *)gpubench_row(&in, y, z);
    auto *to = (float *)gpubench_row(&out, y, z);
    const float error = how == ROUNDS_OFF                       ? 1.00001F
                        : how == IS_OFF || how == IS_OFF_INSIDE ? 1.001F
                                                                : 1;
    for (size_t x = how == SKIPS_BORDER || how == IS_OFF_INSIDE;
         x < in.width && how != WRITES_NOTHING; x++)
        to[x] = factor * from[x] * error + (how == ADDS_TO_OUTPUT ? to[x] : 0);
    if (how == CHANGES_INPUT)
        *(float *)gpubench_row(&in, y, z) = *to;
    if (how == WRITES_PADDING && out.pitch > out.width * sizeof *to)
        to[out.width] = 0;
}

static dim3 rows_of(const gpubench_array *array)
{
    return {(unsigned)array->height, (unsigned)array->depth};
}

template <mistake how>
static cudaError_t launch_twice(void *, const gpubench_array *in, const gpubench_array *out,
                                cudaStream_t stream)
{
    return launch(twice, rows_of(in), 1, stream, *in, *out, how);
}

static cudaError_t on_default_stream(void *state, const gpubench_array *in,
                                     const gpubench_array *out, cudaStream_t)
{
    const cudaError_t status = launch_twice<NONE>(state, in, out, nullptr);
    return status ? status : cudaStreamSynchronize(nullptr);
}

/* These two go wrong only behind a table of rows. */
static cudaError_t loses_context(void *state, const gpubench_array *in, const gpubench_array *out,
                                 cudaStream_t stream)
{
    if (in->has_table)
        emulator_fail_call(1, EMULATOR_STICKY);
    return launch_twice<NONE>(state, in, out, stream);
}

static cudaError_t works_once(void *calls, const gpubench_array *in, const gpubench_array *out,
                              cudaStream_t stream)
{
    return in->has_table && ++*(int *)calls > 1 ? cudaSuccess
                                                : launch_twice<NONE>(nullptr, in, out, stream);
}

static cudaError_t open_counter(void **calls, gpubench_case *job)
{
    if (job->in->width == 13 && job->out->element_bytes == 4 &&
        gpubench_number(job, "width", 0) == 13)
        return gpubench_decline(job, "not for rows of 13");
    *calls = new int();
    return cudaSuccess;
}

static cudaError_t close_counter(void *calls)
{
    delete (int *)calls;
    return cudaSuccess;
}

static __global__ void prepare_scratch()
{
}

static cudaError_t open_with_kernel(void **, gpubench_case *job)
{
    return launch(prepare_scratch, 1, 1, job->stream);
}

static void reference_twice(const gpubench_array *in, const gpubench_array *out)
{
    for (size_t i = 0; i < in->width * in->height * in->depth; i++)
        ((float *)out->data)[i] = 2 * ((float *)in->data)[i];
}

static void reference_interior(const gpubench_array *in, const gpubench_array *out)
{
    for (size_t i = 0; i < in->width * in->height * in->depth; i++)
        if (i % in->width > 0)
            ((float *)out->data)[i] = 2 * ((float *)in->data)[i];
}

/* Pixels of three bytes and one of them as a brightness, to two planes of other sizes. */
static __global__ void split(gpubench_array pixels, gpubench_array brightness, gpubench_array red,
                             gpubench_array sum)
{
    const size_t y = blockIdx.x, z = blockIdx.y;
    const auto *from = (unsigned char *)gpubench_row(&pixels, y, z);
    const unsigned char extra = *(unsigned char *)gpubench_row(&brightness, 0, 0);
    for (size_t x = 0; x < pixels.width; x++, from += 3) {
        ((unsigned char *)gpubench_row(&red, y, z))[x] = from[0];
        ((double *)gpubench_row(&sum, y, z))[x] = from[0] + from[1] + from[2] + extra;
    }
}

static cudaError_t launch_split(void *, const gpubench_array *in, const gpubench_array *out,
                                cudaStream_t stream)
{
    return launch(split, rows_of(in), 1, stream, in[0], in[1], out[0], out[1]);
}

static void shape_split(gpubench_array *in, gpubench_array *out)
{
    if (in->width == 666)
        abort();
    while (in->width == 667)
        pause();
    in[1].width = in[1].height = in[1].depth = 1;
    out[0].element_bytes = 1;
    out[1].element_bytes = sizeof(double);
}

static void fill_brightness(const gpubench_array *in, uint64_t seed)
{
    *(unsigned char *)in[1].data = seed % 7;
}

#define FLOATS(its_name, its_launch)                                                               \
    .name = (its_name), .element_bytes = 4, .inputs = 1, .outputs = 1, .launch = (its_launch)

static const gpubench_kernel kernels[] = {
    {FLOATS("twice", launch_twice<NONE>), .slicing = GPUBENCH_BY_ELEMENTS},
    {FLOATS("flat", launch_twice<IGNORES_PITCH>), .layouts = GPUBENCH_FLAT},
    {FLOATS("interior", launch_twice<SKIPS_BORDER>), .writes_part = 1},
    {FLOATS("near", launch_twice<ROUNDS_OFF>), .reference = reference_twice, .tolerance = 1e-4},
    {FLOATS("prepares", launch_twice<NONE>), .open = open_with_kernel},
    {.name = "split",
     .summary = "Pixels to planes",
     .element_bytes = 3,
     .inputs = 2,
     .outputs = 2,
     .launch = launch_split,
     .shape = shape_split,
     .fill = fill_brightness,
     .slicing = GPUBENCH_BY_ROWS},

    {FLOATS("writes-nothing", launch_twice<WRITES_NOTHING>)},
    {FLOATS("writes-padding", launch_twice<WRITES_PADDING>)},
    {FLOATS("ignores-pitch", launch_twice<IGNORES_PITCH>)},
    {FLOATS("skips-border", launch_twice<SKIPS_BORDER>)},
    {FLOATS("adds-to-output", launch_twice<ADDS_TO_OUTPUT>), .tolerance = 1e-4},
    {FLOATS("adds-to-sum", launch_twice<ADDS_TO_OUTPUT>), .reference = reference_twice,
     .tolerance = 1e-4},
    {FLOATS("far-interior", launch_twice<IS_OFF_INSIDE>), .reference = reference_interior,
     .tolerance = 1e-4, .writes_part = 1},
    {FLOATS("changes-input", launch_twice<CHANGES_INPUT>)},
    {FLOATS("default-stream", on_default_stream)},
    {FLOATS("inexact", launch_twice<ROUNDS_OFF>), .reference = reference_twice},
    {FLOATS("far", launch_twice<IS_OFF>), .reference = reference_twice, .tolerance = 1e-4},
    {FLOATS("idle", launch_twice<WRITES_NOTHING>), .reference = reference_twice, .tolerance = 0.9},
    {FLOATS("loses-context", loses_context)},
    {FLOATS("works-once", works_once), .open = open_counter, .close = close_counter},
};

GPUBENCH_PLUGIN(.kernels = kernels, .kernel_count = sizeof kernels / sizeof *kernels);
