/* A matrix-vector product: arrays of three shapes, and a reference with a tolerance.
 *     gpubench -c layout --plugin gemv.so --set kernel=gemv */
#include <gpubench/plugin.h>

/* One warp per row. */
static __global__ void gemv(gpubench_array matrix, gpubench_array vector, gpubench_array result)
{
    const float *row = (float *)gpubench_row(&matrix, blockIdx.x, 0);
    const float *factors = (float *)gpubench_row(&vector, 0, 0);
    float sum = 0;
    for (size_t x = threadIdx.x; x < matrix.width; x += 32)
        sum += row[x] * factors[x];
    for (unsigned step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(~0U, sum, step);
    if (threadIdx.x == 0)
        ((float *)gpubench_row(&result, 0, 0))[blockIdx.x] = sum;
}

static cudaError_t launch_gemv(void *, const gpubench_array *in, const gpubench_array *out,
                               cudaStream_t stream)
{
    gemv<<<(unsigned)in[0].height, 32, 0, stream>>>(in[0], in[1], out[0]);
    return cudaGetLastError();
}

/* One matrix of all the case's rows, and two vectors of one row each. */
static void shape(gpubench_array *in, gpubench_array *out)
{
    out[0].width = in[0].height *= in[0].depth;
    in[1].height = out[0].height = 1;
    in[0].depth = in[1].depth = out[0].depth = 1;
}

static void reference(const gpubench_array *in, const gpubench_array *out)
{
    const float *factors = (float *)gpubench_row(&in[1], 0, 0);
    for (size_t y = 0; y < in[0].height; y++) {
        const float *row = (float *)gpubench_row(&in[0], y, 0);
        double sum = 0;
        for (size_t x = 0; x < in[0].width; x++)
            sum += (double)row[x] * factors[x];
        ((float *)gpubench_row(&out[0], 0, 0))[y] = (float)sum;
    }
}

static const gpubench_kernel kernels[] = {{
    .name = "gemv",
    .summary = "A matrix times a vector, a warp for each row",
    .element_bytes = sizeof(float),
    .inputs = 2,
    .outputs = 1,
    .launch = launch_gemv,
    .shape = shape,
    .reference = reference,
    .tolerance = 1e-4,
}};

GPUBENCH_PLUGIN(.kernels = kernels, .kernel_count = 1);
