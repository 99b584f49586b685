/* Moves a paused request's blocks from a KV cache to a pinned pool, while decoding goes on. */
#include "check.h"

constexpr size_t block_floats = 8192, cache_blocks = 64, pool_blocks = 128;
constexpr unsigned threads = 256;

/* Stands in for a step of the model, which works on the blocks of other requests. */
static __global__ void decode(float *blocks)
{
    blocks[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

static __global__ void number_blocks(float *cache)
{
    for (size_t i = threadIdx.x; i < block_floats; i += blockDim.x)
        cache[blockIdx.x * block_floats + i] = static_cast<float>(blockIdx.x);
}

int main()
{
    /* With the higher priority, the copy's few blocks need not queue behind the model's. */
    int low, high;
    cudaStream_t model, offload;
    CHECK(cudaDeviceGetStreamPriorityRange(&low, &high));
    CHECK(cudaStreamCreateWithPriority(&model, cudaStreamNonBlocking, low));
    CHECK(cudaStreamCreateWithPriority(&offload, cudaStreamNonBlocking, high));

    gpucopy_options options = {sizeof options};
    options.aim = GPUCOPY_GENTLE;
    gpucopy *copier;
    CHECK(gpucopy_create(&copier, &options));

    float *cache, *pool;
    CHECK(cudaMalloc((void **)&cache, cache_blocks * block_floats * sizeof(float)));
    CHECK(cudaMallocHost((void **)&pool, pool_blocks * block_floats * sizeof(float)));
    number_blocks<<<cache_blocks, threads, 0, model>>>(cache);
    CHECK(cudaStreamSynchronize(model));
    for (int step = 0; step < 20; step++)
        decode<<<4 * block_floats / threads, threads, 0, model>>>(cache);

    /* pool[places[i]] = cache[paused[i]]. Either list could lie on the device as well. */
    const int paused[] = {41, 7, 19, 58, 23, 30}, places[] = {100, 3, 77, 12, 64, 5};
    gpucopy_row_copy rows = {pool, cache, pool_blocks, cache_blocks};
    rows.to_index = {places, GPUCOPY_INT32, GPUCOPY_PAGEABLE};
    rows.from_index = {paused, GPUCOPY_INT32, GPUCOPY_PAGEABLE};
    rows.bytes = block_floats * sizeof(float);
    rows.count = sizeof paused / sizeof *paused;
    CHECK(gpucopy_rows(copier, {GPUCOPY_PINNED, GPUCOPY_DEVICE}, &rows, offload));
    CHECK(cudaStreamSynchronize(offload));

    size_t right = 0;
    for (size_t i = 0; i < rows.count; i++)
        right += pool[static_cast<size_t>(places[i] + 1) * block_floats - 1] ==
                 static_cast<float>(paused[i]);
    printf("%zu of %zu blocks were offloaded\n", right, rows.count);

    CHECK(cudaStreamSynchronize(model));
    CHECK(gpucopy_destroy(copier));
    CHECK(cudaStreamDestroy(model));
    CHECK(cudaStreamDestroy(offload));
    CHECK(cudaFree(cache));
    CHECK(cudaFreeHost(pool));
    return right != rows.count;
}
