#include "kernels/field.h"

#include "kernels/grid.cuh"

/* One block per page. */
static __global__ void visit_pages(field_call call, size_t first_visit)
{
    const field_shape shape = call.shape;
    const field_page page =
        field_page_at(shape, field_page_of_visit(shape, first_visit + blockIdx.x));

    const bool tabled = call.kernel == FIELD_TABLE;
    const float *a = tabled ? call.table[page.part] : call.a;
    float *out = tabled ? call.table[shape.parts + page.part] : call.out;

    constexpr unsigned steps = FIELD_PAGE_FLOATS / block_threads;
    float sums[steps] = {};
#pragma unroll
    for (unsigned k = 0; k < steps; k++) {
        const size_t i = threadIdx.x + k * block_threads;
        if (i < page.count)
            sums[k] = a[page.first + i] +
                      (call.kernel == FIELD_ADD ? call.b[page.first + i] : FIELD_KELVIN);
    }
#pragma unroll
    for (unsigned k = 0; k < steps; k++) {
        const size_t i = threadIdx.x + k * block_threads;
        if (i < page.count)
            out[page.first + i] = sums[k];
    }
}

cudaError_t launch_field(const field_call *call, size_t first, size_t count, cudaStream_t stream)
{
    return launch(visit_pages, static_cast<unsigned>(count), block_threads, stream, *call, first);
}
