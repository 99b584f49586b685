#include "tests/support/emulated.h"

TEST(work_waits_until_its_own_stream_is_awaited)
{
    unsigned *numbers = new_pinned(8);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    assert_ok(probe_increment(numbers + 1, numbers, 1, stream));
    assert_ok(cudaStreamSynchronize(new_stream(cudaStreamNonBlocking)));
    assert_ok(cudaStreamSynchronize(NULL));
    assert_ok(cudaFree(new_device(4)));
    assert_int_equal(numbers[1], 0);
    assert_ok(cudaStreamSynchronize(stream));
    assert_int_equal(numbers[1], 1);
}

TEST(pageable_memory_is_staged_and_pinned_memory_is_read_late)
{
    unsigned *device = new_device(8), *pinned = new_pinned(4), pageable = 1;
    *pinned = 1;
    copy_number(device, &pageable, NULL);
    copy_number(device + 1, pinned, NULL);
    pageable = *pinned = 2;
    assert_int_equal(read_number(device), 1);
    assert_int_equal(read_number(device + 1), 2);
}

TEST(only_blocking_streams_follow_the_legacy_stream)
{
    unsigned *device = new_device(4), seen;
    assert_ok(cudaMemcpy(device, &(unsigned){7}, 4, cudaMemcpyHostToDevice));
    copy_number(&seen, device, new_stream(cudaStreamNonBlocking));
    assert_int_not_equal(seen, 7);
    cudaStream_t blocking = new_stream(cudaStreamDefault);
    copy_number(&seen, device, blocking);
    assert_int_equal(seen, 7);
    assert_ok(probe_increment(device, device, 1, blocking));
    assert_int_equal(read_number(device), 8);
}

TEST(streams_are_ordered_by_events_alone)
{
    for (unsigned waits = 0; waits <= 1; waits++) {
        unsigned *numbers = new_pinned(12);
        cudaStream_t first = new_stream(cudaStreamNonBlocking);
        cudaStream_t second = new_stream(cudaStreamNonBlocking);
        cudaEvent_t event = new_event();
        assert_ok(probe_increment(numbers + 1, numbers, 1, first));
        assert_ok(cudaEventRecord(event, first));
        if (waits)
            assert_ok(cudaStreamWaitEvent(second, event, 0));
        assert_ok(probe_increment(numbers + 2, numbers + 1, 1, second));
        assert_ok(cudaDeviceSynchronize());
        assert_int_equal(numbers[2], 1 + waits);
    }
}

TEST(polling_an_event_runs_the_work_before_it_and_no_more)
{
    unsigned *number = new_pinned(4);
    cudaEvent_t start = new_event(), end = new_event();
    float ms;
    assert_refused(cudaEventElapsedTime(&ms, start, end), cudaErrorInvalidResourceHandle);
    assert_ok(cudaEventRecord(start, NULL));
    assert_ok(probe_increment(number, number, 1, NULL));
    assert_ok(cudaEventRecord(end, NULL));
    assert_ok(probe_increment(number, number, 1, NULL));
    assert_int_equal(cudaEventElapsedTime(&ms, start, end), cudaErrorNotReady);
    assert_int_equal(cudaEventQuery(end), cudaErrorNotReady);
    assert_ok(cudaEventQuery(end));
    assert_int_equal(*number, 1);
    assert_ok(cudaEventElapsedTime(&ms, start, end));
    assert_true(ms > 0);
}

TEST(waiting_for_an_event_runs_the_work_before_it_and_no_more)
{
    unsigned *number = new_pinned(4);
    cudaEvent_t event = new_event();
    assert_ok(probe_increment(number, number, 1, NULL));
    assert_ok(cudaEventRecord(event, NULL));
    assert_ok(probe_increment(number, number, 1, NULL));
    assert_ok(cudaEventSynchronize(event));
    assert_int_equal(*number, 1);
}

TEST(held_work_outlives_its_memory_and_its_stream)
{
    unsigned *device = new_device(4), *pinned = new_pinned(4);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    copy_number(device, &(unsigned){4}, stream);
    assert_ok(probe_increment(pinned, device, 1, stream));
    assert_ok(cudaFree(device));
    assert_ok(cudaStreamDestroy(stream));
    assert_ok(cudaDeviceSynchronize());
    assert_int_equal(*pinned, 5);
}

static void use_a_destroyed_stream(void)
{
    cudaStream_t stream = new_stream(cudaStreamDefault);
    cudaStreamDestroy(stream);
    cudaStreamSynchronize(stream);
}

TEST(a_stale_handle_is_noticed)
{
    assert_stopped(use_a_destroyed_stream, "destroyed or never made");
}

TEST(rows_are_copied_by_pitch)
{
    const char packed[] = "abcdefgh";
    char back[7] = "";
    struct cudaPitchedPtr array;
    const struct cudaExtent extent = {2, 2, 2};
    assert_ok(cudaMalloc3D(&array, extent));
    assert_int_equal(array.pitch, 512);
    struct cudaMemcpy3DParms upload = {.srcPtr = {(char *)packed, 2, 2, 2},
                                       .dstPtr = array,
                                       .extent = extent,
                                       .kind = cudaMemcpyHostToDevice};
    assert_ok(cudaMemcpy3DAsync(&upload, NULL));
    assert_ok(
        cudaMemcpy2DAsync(back, 2, (char *)array.ptr + 512, 512, 2, 3, cudaMemcpyDefault, NULL));
    assert_string_equal(back, "cdefgh");

    assert_refused(cudaMemcpy2DAsync(back, 1, array.ptr, 512, 2, 2, cudaMemcpyDefault, NULL),
                   cudaErrorInvalidPitchValue);
    assert_refused(cudaMemcpy2DAsync(back, 1, array.ptr, 512, 1, 5, cudaMemcpyDefault, NULL),
                   cudaErrorInvalidValue);
    upload.kind = cudaMemcpyDeviceToHost;
    assert_refused(cudaMemcpy3DAsync(&upload, NULL), cudaErrorInvalidValue);
    emulator_settings()->max_pitch = 511;
    assert_refused(cudaMemcpy2DAsync(back, 2, array.ptr, 512, 2, 2, cudaMemcpyDefault, NULL),
                   cudaErrorInvalidPitchValue);
}

#if CUDART_VERSION >= 12080
static cudaError_t batch_of_one(void *to, void *from, enum cudaMemcpySrcAccessOrder order,
                                cudaStream_t stream)
{
    struct cudaMemcpyAttributes attributes = {.srcAccessOrder = order};
    size_t bytes = 4, first = 0;
#if CUDART_VERSION >= 13000
    return cudaMemcpyBatchAsync(&to, (const void **)&from, &bytes, 1, &attributes, &first, 1,
                                stream);
#else
    return cudaMemcpyBatchAsync(&to, (void *)&from, &bytes, 1, &attributes, &first, 1, &(size_t){0},
                                stream);
#endif
}

TEST(a_batch_needs_a_stream_and_an_access_order)
{
    unsigned *device = new_device(4), number = 1;
    cudaStream_t stream = new_stream(cudaStreamDefault);
    assert_refused(batch_of_one(device, &number, cudaMemcpySrcAccessOrderStream, NULL),
                   cudaErrorInvalidValue);
    assert_refused(batch_of_one(device, &number, cudaMemcpySrcAccessOrderInvalid, stream),
                   cudaErrorInvalidValue);
    assert_ok(batch_of_one(device, &number, cudaMemcpySrcAccessOrderStream, stream));
    number = 2;
    assert_int_equal(read_number(device), 2);
    assert_ok(batch_of_one(device, &number, cudaMemcpySrcAccessOrderDuringApiCall, stream));
    number = 3;
    assert_int_equal(read_number(device), 2);
}
#endif

TEST(a_graph_copies_at_each_launch)
{
    unsigned *device = new_device(4), *pinned = new_pinned(4);
    cudaStream_t stream = new_stream(cudaStreamDefault);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    assert_ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    copy_number(device, pinned, stream);
    assert_ok(cudaStreamEndCapture(stream, &graph));
    assert_ok(cudaGraphInstantiate(&executable, graph, 0));
    assert_ok(cudaGraphDestroy(graph));
    assert_int_not_equal(read_number(device), *pinned);
    for (*pinned = 1; *pinned <= 2; ++*pinned) {
        assert_ok(cudaGraphLaunch(executable, stream));
        assert_int_equal(read_number(device), *pinned);
    }

    assert_ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    assert_refused(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
    assert_refused(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
    assert_null(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EMULATED_TEST(work_waits_until_its_own_stream_is_awaited),
        EMULATED_TEST(pageable_memory_is_staged_and_pinned_memory_is_read_late),
        EMULATED_TEST(only_blocking_streams_follow_the_legacy_stream),
        EMULATED_TEST(streams_are_ordered_by_events_alone),
        EMULATED_TEST(polling_an_event_runs_the_work_before_it_and_no_more),
        EMULATED_TEST(waiting_for_an_event_runs_the_work_before_it_and_no_more),
        EMULATED_TEST(held_work_outlives_its_memory_and_its_stream),
        EMULATED_TEST(a_stale_handle_is_noticed),
        EMULATED_TEST(rows_are_copied_by_pitch),
#if CUDART_VERSION >= 12080
        EMULATED_TEST(a_batch_needs_a_stream_and_an_access_order),
#endif
        EMULATED_TEST(a_graph_copies_at_each_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
