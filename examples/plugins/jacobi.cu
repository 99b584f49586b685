/* A stencil under every layout and kind of memory:
 *     gpubench -c layout -c managed --plugin jacobi.so --set kernel=jacobi */
#include <gpubench/plugin.h>

/* The mean of the four neighbours. At an edge, an element stands in for the missing one. */
static __global__ void jacobi(gpubench_array in, gpubench_array out)
{
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x >= in.width || y >= in.height)
        return;
    const float *above = (float *)gpubench_row(&in, y > 0 ? y - 1 : y, z);
    const float *row = (float *)gpubench_row(&in, y, z);
    const float *below = (float *)gpubench_row(&in, y + 1 < in.height ? y + 1 : y, z);
    float *result = (float *)gpubench_row(&out, y, z);
    const unsigned left = x > 0 ? x - 1 : x, right = x + 1 < in.width ? x + 1 : x;
    result[x] = 0.25F * (above[x] + below[x] + row[left] + row[right]);
}

static cudaError_t launch_jacobi(void *, const gpubench_array *in, const gpubench_array *out,
                                 cudaStream_t stream)
{
    const dim3 threads(32, 8);
    const dim3 blocks((unsigned)(out->width + 31) / 32, (unsigned)(out->height + 7) / 8,
                      (unsigned)out->depth);
    jacobi<<<blocks, threads, 0, stream>>>(in[0], out[0]);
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
