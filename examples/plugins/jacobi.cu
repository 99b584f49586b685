/* A stencil under every layout and kind of memory:
 *     gpubench -c layout -c managed --plugin jacobi.so --set kernel=jacobi */
#include <gpubench/plugin.h>

/* A warp takes this many floats of a row, so each thread finds its rows once for several. */
constexpr unsigned strip = 128;

/* The mean of the four neighbours. At an edge, an element stands in for the missing one. */
template <bool has_tables>
static __global__ void jacobi(gpubench_array in, gpubench_array out, unsigned strips)
{
    if (!has_tables) /* optional: gpubench_row then compiles to plain pitch arithmetic */
        in.rows = out.rows = nullptr;
    const size_t y = blockIdx.x / strips * blockDim.y + threadIdx.y, z = blockIdx.y;
    if (y >= in.height)
        return;
    const float *__restrict__ above = (float *)gpubench_row(&in, y > 0 ? y - 1 : y, z);
    const float *__restrict__ row = (float *)gpubench_row(&in, y, z);
    const float *__restrict__ below = (float *)gpubench_row(&in, y + 1 < in.height ? y + 1 : y, z);
    float *__restrict__ result = (float *)gpubench_row(&out, y, z);

    const unsigned width = (unsigned)in.width, first = blockIdx.x % strips * strip + threadIdx.x;
    float sums[strip / 32] = {};
    for (unsigned i = 0, x = first; i < strip / 32; i++, x += 32)
        if (x < width)
            sums[i] = above[x] + below[x] + row[x > 0 ? x - 1 : x] + row[x + 1 < width ? x + 1 : x];
    for (unsigned i = 0, x = first; i < strip / 32; i++, x += 32)
        if (x < width)
            result[x] = 0.25F * sums[i];
}

static cudaError_t launch_jacobi(void *, const gpubench_array *in, const gpubench_array *out,
                                 cudaStream_t stream)
{
    const dim3 threads(32, 8);
    const unsigned strips = (unsigned)((out->width + strip - 1) / strip);
    const dim3 blocks(strips * (unsigned)((out->height + 7) / 8), (unsigned)out->depth);
    const auto kernel = in->rows ? jacobi<true> : jacobi<false>;
    kernel<<<blocks, threads, 0, stream>>>(in[0], out[0], strips);
    return cudaGetLastError();
}

static const gpubench_kernel kernels[] = {{
    .name = "jacobi",
    .summary = "One step of a 2D Jacobi iteration on each slice",
    .element_bytes = sizeof(float),
    .inputs = 1,
    .outputs = 1,
    .launch = launch_jacobi,
}};

GPUBENCH_PLUGIN(.kernels = kernels, .kernel_count = 1);
