#include "tests/support/emulated.h"

#include <cuda.h>
#include <stdlib.h>

static size_t used_bytes(void)
{
    size_t free_bytes, total_bytes;
    assert_ok(cudaMemGetInfo(&free_bytes, &total_bytes));
    return total_bytes - free_bytes;
}

TEST(small_blocks_touch_and_one_copy_cannot_span_them)
{
    unsigned *pinned = new_pinned(KIB), *device = new_device(KIB);
    assert_ptr_equal(new_pinned(KIB), pinned + 256);
    assert_ptr_equal(new_device(KIB), device + 256);
    assert_refused(cudaMemcpy(new_device(2 * KIB), pinned, 2 * KIB, cudaMemcpyDefault),
                   cudaErrorInvalidValue);
    assert_refused(cudaMemcpy(device, new_pinned(2 * KIB), KIB + 1, cudaMemcpyDefault),
                   cudaErrorInvalidValue);
    assert_ok(cudaMemcpy(device, pinned, KIB, cudaMemcpyDefault));
    assert_ok(cudaGetLastError());
}

TEST(memory_is_reserved_in_large_pages)
{
    static unsigned *blocks[4097];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = new_device(1);
        assert_int_equal(used_bytes(), i < 4096 ? 2 * MIB : 4 * MIB);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        assert_ok(cudaFree(blocks[i]));
    assert_int_equal(used_bytes(), 0);
    new_device(MIB + 1);
    new_device(MIB + 1);
    assert_int_equal(used_bytes(), 4 * MIB);

    void *block;
    assert_refused(cudaMalloc(&block, 8 * GIB), cudaErrorMemoryAllocation);
    assert_refused(cudaMalloc(&block, SIZE_MAX), cudaErrorMemoryAllocation);
}

TEST(fresh_memory_holds_junk)
{
    unsigned *block = new_device(4);
    assert_ok(cudaMemsetAsync(block, 0, 4, NULL));
    assert_int_equal(read_number(block), 0);
    assert_ok(cudaFree(block));
    assert_int_not_equal(read_number(new_device(4)), 0);
}

TEST(only_a_living_block_of_the_right_kind_can_be_freed)
{
    unsigned *device = new_device(8), *pinned = new_pinned(8), number;
    assert_refused(cudaFree(device + 1), cudaErrorInvalidValue);
    assert_refused(cudaFree(pinned), cudaErrorInvalidValue);
    assert_refused(cudaFreeHost(device), cudaErrorInvalidValue);
    assert_ok(cudaFree(device));
    assert_refused(cudaFree(device), cudaErrorInvalidValue);
    assert_refused(cudaMemcpy(&number, device, 4, cudaMemcpyDefault), cudaErrorInvalidValue);
}

static void touch_device_memory(void)
{
    *(volatile unsigned *)new_device(4) = 1;
}

static void overrun_pinned_memory(void)
{
    ((volatile char *)new_pinned(1001))[1001] = 1;
}

TEST(the_host_keeps_to_its_own_bytes)
{
    assert_stopped(touch_device_memory, "the host touched device memory");
    assert_stopped(overrun_pinned_memory, "use-after-poison");
}

TEST(a_page_is_registered_once)
{
    char *page = aligned_alloc(64 * KIB, 64 * KIB);
    void *mapped;
    assert_refused(cudaHostGetDevicePointer(&mapped, page, 0), cudaErrorInvalidValue);
    assert_ok(cudaHostRegister(page, 100, cudaHostRegisterMapped));
    assert_ok(cudaHostGetDevicePointer(&mapped, page, 0));
    assert_refused(cudaHostRegister(page + 200, 100, 0), cudaErrorHostMemoryAlreadyRegistered);
    assert_ok(cudaFreeHost(new_pinned(50)));
    assert_ok(cudaHostUnregister(page));
    assert_refused(cudaHostUnregister(page), cudaErrorHostMemoryNotRegistered);
    assert_int_equal(emulator_counters().pinned_bytes, 0);
    assert_int_equal(emulator_counters().peak_pinned_bytes, 150);
    emulator_settings()->host_register = 0;
    assert_refused(cudaHostRegister(page, 100, 0), cudaErrorNotSupported);
    free(page);
}

static size_t retained_by(cudaMemPool_t pool)
{
    void *block;
    assert_ok(cudaMallocFromPoolAsync(&block, 3 * MIB, pool, NULL));
    assert_ok(cudaFreeAsync(block, NULL));
    assert_int_equal(used_bytes(), 4 * MIB);
    assert_ok(cudaStreamSynchronize(NULL));
    return used_bytes();
}

TEST(a_pool_retains_up_to_its_threshold)
{
    cudaMemPool_t pool;
    const struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice}};
    assert_ok(cudaMemPoolCreate(&pool, &properties));
    assert_int_equal(retained_by(pool), 0);
    assert_ok(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){GIB}));
    assert_int_equal(retained_by(pool), 4 * MIB);
    assert_ok(cudaMemPoolTrimTo(pool, 2 * MIB));
    assert_int_equal(used_bytes(), 2 * MIB);
    assert_ok(cudaMemPoolDestroy(pool));
    assert_int_equal(used_bytes(), 0);
    assert_int_equal(emulator_alive(), 0);
}

static void use_before_the_stream_allocates(void)
{
    void *block;
    cudaMallocAsync(&block, 4, new_stream(cudaStreamNonBlocking));
    read_number(block);
}

TEST(stream_ordered_memory_exists_in_stream_order)
{
    assert_stopped(use_before_the_stream_allocates, "had not yet waited for");
}

TEST(virtual_memory_needs_every_step)
{
    const CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE};
    const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device};
    const CUmemAccessDesc access = {device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    union {
        CUdeviceptr number;
        void *pointer;
    } start;
    CUmemGenericAllocationHandle physical;
    assert_int_equal(cuMemCreate(&physical, MIB, &kind, 0), CUDA_ERROR_INVALID_VALUE);
    assert_ok(cuMemCreate(&physical, 2 * MIB, &kind, 0));
    assert_ok(cuMemAddressReserve(&start.number, 4 * MIB, 0, 0, 0));
    assert_ok(cuMemMap(start.number, 2 * MIB, 0, physical, 0));
    assert_ok(cuMemRelease(physical));
    assert_int_equal(used_bytes(), 2 * MIB);
    assert_refused(cudaMemsetAsync(start.pointer, 1, 4, NULL), cudaErrorInvalidValue);
    assert_ok(cuMemSetAccess(start.number, 2 * MIB, &access, 1));
    assert_refused(cudaMemsetAsync(start.pointer, 1, 3 * MIB, NULL), cudaErrorInvalidValue);
    assert_ok(cudaMemsetAsync(start.pointer, 1, 2 * MIB, NULL));
    assert_int_equal(read_number(start.pointer), 0x01010101);

    assert_int_equal(cuMemAddressFree(start.number, 4 * MIB), CUDA_ERROR_INVALID_VALUE);
    assert_ok(cuMemUnmap(start.number, 2 * MIB));
    assert_ok(cuMemAddressFree(start.number, 4 * MIB));
    assert_int_equal(used_bytes(), 0);
    assert_int_equal(emulator_alive(), 0);
}

TEST(many_threads_can_hold_many_blocks)
{
    static void *blocks[100000];
    int failures = 0;
#pragma omp parallel for num_threads(4) reduction(+ : failures)
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        failures += cudaMalloc(&blocks[i], 256) != cudaSuccess;
    assert_int_equal(emulator_counters().alive[EMULATOR_DEVICE_BLOCK], COUNT_OF(blocks));
#pragma omp parallel for num_threads(4) reduction(+ : failures)
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        failures += cudaFree(blocks[i]) != cudaSuccess;
    assert_int_equal(failures, 0);
    assert_int_equal(used_bytes(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EMULATED_TEST(small_blocks_touch_and_one_copy_cannot_span_them),
        EMULATED_TEST(memory_is_reserved_in_large_pages),
        EMULATED_TEST(fresh_memory_holds_junk),
        EMULATED_TEST(only_a_living_block_of_the_right_kind_can_be_freed),
        EMULATED_TEST(the_host_keeps_to_its_own_bytes),
        EMULATED_TEST(a_page_is_registered_once),
        EMULATED_TEST(a_pool_retains_up_to_its_threshold),
        EMULATED_TEST(stream_ordered_memory_exists_in_stream_order),
        EMULATED_TEST(virtual_memory_needs_every_step),
        EMULATED_TEST(many_threads_can_hold_many_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
