/* The recorder's table of functions, against the structs that CUPTI really passes. */
#include "recorder/arguments.h"
#include "tests/support/unit.h"

#include <cupti.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): addresses that are never followed */
#define TO ((void *)0x70000)
#define FROM ((void *)0x50000)
#define STREAM ((CUstream)0x33)

/* Reads a call of `name` whose struct has the members that follow. */
#define READ(name, ...) read_call(#name, &(name##_params){__VA_ARGS__})

static struct arguments read_call(const char *name, const void *given)
{
    const struct function function = function_named(name);
    assert_non_null(function.signature);
    struct arguments arguments;
    function_arguments(&function, given, &arguments);
    return arguments;
}

static void assert_piece(struct arguments read, const void *to, const void *from, uint64_t bytes,
                         CUstream stream)
{
    assert_int_equal(read.piece.to, (uintptr_t)to);
    assert_int_equal(read.piece.from, (uintptr_t)from);
    assert_int_equal(read.piece.bytes, bytes);
    assert_ptr_equal(read.stream, stream);
}

TEST(names_lose_their_suffixes)
{
    const struct function own = function_named("cudaMemcpyAsync_ptsz_v7000");
    assert_string_equal(own.name, "cudaMemcpyAsync");
    assert_true(own.per_thread && own.takes_stream);
    assert_string_equal(function_named("cuMemcpyHtoD_v2_ptds").name, "cuMemcpyHtoD");

    /* These take other arguments than the rows of nearly the same name. */
    assert_null(function_named("cuMemAlloc").signature);
    assert_null(function_named("cuMemcpyHtoDAsync").signature);
    assert_null(function_named("cudaMemcpy_v14000").signature);
}

TEST(allocations)
{
    void *made = TO;
    CUdeviceptr address = (uintptr_t)TO;
    size_t pitch = 512;
    assert_piece(READ(cudaMallocFromPoolAsync_v11020, &made, 9, NULL, STREAM), TO, 0, 9, STREAM);
    assert_piece(READ(cuMemAllocFromPoolAsync, &address, 9, NULL, STREAM), TO, 0, 9, STREAM);
    assert_piece(READ(cudaMallocAsync_ptsz_v11020, &made, 9, STREAM), TO, 0, 9, STREAM);
    assert_piece(READ(cudaFreeAsync_v11020, TO, STREAM), TO, 0, 0, STREAM);
    assert_piece(READ(cuMemAllocPitch_v2, &address, &pitch, 100, 3, 4), TO, 0, 1536, NULL);
    assert_piece(READ(cudaMalloc3D_v3020, &(struct cudaPitchedPtr){TO, 512}, {100, 3, 2}), TO, 0,
                 3072, NULL);
    const CUDA_ARRAY3D_DESCRIPTOR array = {10, 5, 0, CU_AD_FORMAT_FLOAT, 2};
    assert_piece(READ(cuArray3DCreate_v2, (CUarray *)&made, &array), TO, 0, 400, NULL);

    const CUmemAllocationProp on_device = {.location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    const struct arguments physical = READ(cuMemCreate, &address, 9, &on_device);
    assert_true(physical.is_handle && physical.to_memory == MEMORY_DEVICE);
}

TEST(flat_copies)
{
    const CUdeviceptr to = (uintptr_t)TO, from = (uintptr_t)FROM;
    assert_piece(READ(cudaMemcpyPeerAsync_v4000, TO, 1, FROM, 2, 9, STREAM), TO, FROM, 9, STREAM);
    assert_piece(READ(cuMemcpyPeerAsync, to, NULL, from, NULL, 9, STREAM), TO, FROM, 9, STREAM);
    assert_piece(READ(cuMemcpyAsync_ptsz, to, from, 9, STREAM), TO, FROM, 9, STREAM);
    assert_piece(READ(cuMemcpyDtoHAsync_v2, TO, from, 9, STREAM), TO, FROM, 9, STREAM);
    assert_piece(READ(cuMemcpyHtoAAsync_v2, TO, 4, FROM, 9, STREAM), 0, FROM, 9, STREAM);
    assert_piece(READ(cudaMemcpyFromSymbolAsync_v3020, TO, FROM, 9, 4, cudaMemcpyDefault, STREAM),
                 TO, 0, 9, STREAM);

    const struct arguments symbol =
        READ(cudaMemcpyToSymbol_v3020, TO, FROM, 9, 4, cudaMemcpyHostToDevice);
    assert_piece(symbol, 0, FROM, 9, NULL);
    assert_true(symbol.to_memory == MEMORY_DEVICE && symbol.from_memory == MEMORY_HOST);
}

TEST(boxes)
{
    assert_piece(READ(cudaMemcpy2DToArrayAsync_v3020, TO, 1, 2, FROM, 64, 10, 3,
                      cudaMemcpyHostToDevice, STREAM),
                 0, FROM, 30, STREAM);
    assert_piece(READ(cudaMemcpy2DFromArrayAsync_v3020, TO, 64, FROM, 1, 2, 10, 3,
                      cudaMemcpyDeviceToHost, STREAM),
                 TO, 0, 30, STREAM);

    const CUDA_MEMCPY3D_PEER box = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                                    .srcHost = FROM,
                                    .srcXInBytes = 1,
                                    .srcY = 2,
                                    .srcZ = 3,
                                    .srcPitch = 100,
                                    .srcHeight = 10,
                                    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                    .dstDevice = (uintptr_t)TO,
                                    .dstPitch = 512,
                                    .WidthInBytes = 7,
                                    .Height = 5,
                                    .Depth = 2};
    const struct arguments read = READ(cuMemcpy3DPeerAsync, &box, STREAM);
    assert_piece(read, TO, (char *)FROM + 3201, 70, STREAM);
    assert_memory_equal(&read.shape, &((struct recorded_shape){5, 2, 512, 100}), sizeof read.shape);
}

TEST(batches)
{
#if CUDA_VERSION >= 12080
    CUdeviceptr to[] = {1, 2}, from[] = {3, 4};
    size_t sizes[] = {5, 6};
    const struct arguments flat = READ(cuMemcpyBatchAsync, to, from, sizes, 2, .hStream = STREAM);
    assert_true(flat.batch_count == 2 && flat.stream == STREAM);
    const struct recorded_piece second = batch_piece(&flat, 1);
    assert_true(second.to == 2 && second.from == 4 && second.bytes == 6);
#endif
#if CUDA_VERSION >= 13000
    assert_ptr_equal(READ(cuMemcpyBatchAsync_v2, .hStream = STREAM).stream, STREAM);
    assert_ptr_equal(READ(cuMemcpy3DBatchAsync_v2, .hStream = STREAM).stream, STREAM);
    struct cudaMemcpy3DBatchOp boxes[2] = {
        [1] = {.src = {cudaMemcpyOperandTypePointer, .op.ptr.ptr = FROM},
               .dst = {cudaMemcpyOperandTypePointer, .op.ptr.ptr = TO},
               .extent = {2, 3, 4}}};
    struct arguments read = READ(cudaMemcpy3DBatchAsync_v13000, 2, boxes, 0, STREAM);
    read.piece = batch_piece(&read, 1);
    assert_piece(read, TO, FROM, 24, STREAM);
#endif
}

TEST(streams_of_fills_and_launches)
{
    const struct arguments calls[] = {
        READ(cudaMemsetAsync_v3020, .stream = STREAM),
        READ(cudaMemset2DAsync_v3020, .stream = STREAM),
        READ(cudaMemset3DAsync_v3020, .stream = STREAM),
        READ(cuMemsetD16Async, .hStream = STREAM),
        READ(cudaLaunchCooperativeKernel_v9000, .stream = STREAM),
        READ(cudaLaunchKernelExC_v11060, &(cudaLaunchConfig_t){.stream = STREAM}),
        READ(cuLaunchKernel, .hStream = STREAM),
        READ(cuLaunchKernelEx, &(CUlaunchConfig){.hStream = STREAM}),
        READ(cuGraphLaunch, .hStream = STREAM),
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        assert_ptr_equal(calls[i].stream, STREAM);
}
/* NOLINTEND(performance-no-int-to-ptr) */

TEST(declarations_match_the_headers)
{
#define SAME(ours, mine, theirs, its) assert_int_equal(offsetof(ours, mine), offsetof(theirs, its))
    SAME(struct cupti_transfer, peer_correlation, CUpti_ActivityMemcpyPtoP4, correlationId);
    SAME(struct cupti_transfer, stream, CUpti_ActivityMemcpyPtoP4, streamId);
    SAME(struct cupti_transfer, device, CUpti_ActivityMemcpy5, deviceId);
    SAME(struct cupti_kernel, device, CUpti_ActivityKernel9, deviceId);
    assert_int_equal(ACTIVITY_PEER, CUPTI_ACTIVITY_KIND_MEMCPY2);
    assert_int_equal(CUPTI_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    assert_int_equal(STREAM_ENDING, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING);
    assert_int_equal(CONTEXT_ENDING, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_their_suffixes),
        cmocka_unit_test(allocations),
        cmocka_unit_test(flat_copies),
        cmocka_unit_test(boxes),
        cmocka_unit_test(batches),
        cmocka_unit_test(streams_of_fills_and_launches),
        cmocka_unit_test(declarations_match_the_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
