/* Copies whose host side is one block, through the handle's buffer on the device. */
#include "tests/gpucopy/harness.h"

enum { COUNT = SIZED(64, 4096), ROW_BYTES = SIZED(200, 5000), BYTES = COUNT * ROW_BYTES };

/* Five slices, which end in the middle of rows and use each half of the buffer again. */
enum { SLICES = 5, DEVICE_BYTES = BYTES / SLICES * 4 + 1024 };

enum form { PIECES, HOST_INDEX, DEVICE_INDEX, BOXES, FORMS };

/* Row i of the host is row `rows[i]` of a pool on the device that is twice as long. */
struct job {
    struct gpucopy_route route;
    struct buffer to, from, list;
    struct gpucopy_piece pieces[COUNT];
    size_t *rows;
};

static void new_job(struct job *job, bool uploads)
{
    const struct buffer host = new_buffer(GPUCOPY_PINNED, BYTES + 1);
    const struct buffer device = new_buffer(GPUCOPY_DEVICE, 2 * (size_t)BYTES);
    job->route = uploads ? up : down;
    job->to = uploads ? device : host;
    job->from = uploads ? host : device;
    job->list = new_buffer(GPUCOPY_DEVICE, COUNT * sizeof(size_t));
    job->rows = (size_t *)job->list.model;
    for (size_t i = 0; i < COUNT; i++) {
        job->rows[i] = 2 * i;
        char *on_host = host.start + i * ROW_BYTES, *on_device = device.start + 2 * i * ROW_BYTES;
        job->pieces[i] = (struct gpucopy_piece){uploads ? on_device : on_host,
                                                uploads ? on_host : on_device, ROW_BYTES};
    }
    write_buffer(job->list);
}

/* Returns how many transfers it took. */
static size_t run_job(struct gpucopy *copier, struct job *job, enum form form, cudaStream_t stream)
{
    const bool uploads = job->route.to == GPUCOPY_DEVICE;
    const size_t to_step = uploads ? 2 : 1, from_step = uploads ? 1 : 2;
    struct gpucopy_row_copy rows = {job->to.start,     job->from.start,    to_step * COUNT,
                                    from_step * COUNT, .bytes = ROW_BYTES, .count = COUNT};
    *(uploads ? &rows.to_index : &rows.from_index) =
        form == HOST_INDEX ? (struct gpucopy_index){job->rows, GPUCOPY_INT64}
                           : (struct gpucopy_index){job->list.start, GPUCOPY_INT64, GPUCOPY_DEVICE};
    struct gpucopy_box boxes[2];
    for (size_t i = 0; i < 2; i++)
        boxes[i] = (struct gpucopy_box){job->pieces[i * COUNT / 2].to,
                                        job->pieces[i * COUNT / 2].from,
                                        ROW_BYTES,
                                        COUNT / 2,
                                        1,
                                        .to_pitch = to_step * ROW_BYTES,
                                        .from_pitch = from_step * ROW_BYTES};
    FOR_EACH (piece, job->pieces, COUNT)
        if (piece->bytes)
            model_copy(job->to, job->from, *piece);
    OK(form == PIECES  ? gpucopy_pieces(copier, job->route, job->pieces, COUNT, stream)
       : form == BOXES ? gpucopy_boxes(copier, job->route, boxes, 2, stream)
                       : gpucopy_rows(copier, job->route, &rows, stream));
    size_t transfers;
    OK(gpucopy_last_call(copier, NULL, &transfers));
    return transfers;
}

static void end_job(struct job *job)
{
    OK(cudaDeviceSynchronize());
    const struct buffer buffers[] = {job->to, job->from, job->list};
    FOR_EACH (buffer, buffers, COUNT_OF(buffers)) {
        expect_buffer(*buffer);
        free_buffer(*buffer);
    }
}

static struct gpucopy *new_gentle_copier(void)
{
    return new_copier((struct gpucopy_options){
        .aim = GPUCOPY_GENTLE,
        .tuning = EAGER_TWO_HOPS,
        .device_bytes = DEVICE_BYTES,
        .engine_bytes = 2 * (size_t)BYTES /* so that no piece takes one hop */});
}

/* A copy and a kernel for each slice. One hop takes a launch or two. */
static bool took_two_hops(size_t transfers)
{
    return transfers / 2 == SLICES;
}

static struct job jobs[2];

static void every_form_takes_them_both_ways(void)
{
    struct gpucopy *copier = new_gentle_copier();
    for (enum form form = 0; form < FORMS; form++)
        for (int uploads = 0; uploads < 2; uploads++) {
            describe("form %d, upload %d", form, uploads);
            new_job(&jobs[0], uploads);
            new_job(&jobs[1], uploads);
            OK(keep_busy(1000, NULL));
            EXPECT(took_two_hops(run_job(copier, &jobs[0], form, NULL)));
            EXPECT(took_two_hops(run_job(copier, &jobs[1], form, NULL)));
            end_job(&jobs[0]);
            end_job(&jobs[1]);
            OK(gpucopy_status(copier));
        }
    OK(gpucopy_destroy(copier));
}

static void a_gap_that_the_sample_missed_is_kept(void)
{
    struct gpucopy *copier = new_gentle_copier();
    for (int uploads = 0; uploads < 2; uploads++)
        for (size_t gap = 2; gap < COUNT; gap += COUNT / 8 + 1) {
            describe("upload %d, gap before piece %zu", uploads, gap);
            new_job(jobs, uploads);
            jobs->pieces[gap - 1].bytes--;
            run_job(copier, jobs, PIECES, NULL);
            end_job(jobs);
        }
    OK(gpucopy_destroy(copier));
}

static void a_row_that_is_left_out_stays_as_it_was(void)
{
    struct gpucopy *copier = new_gentle_copier();
    for (int uploads = 0; uploads < 2; uploads++) {
        new_job(jobs, uploads);
        for (size_t i = 1; i < COUNT; i += 3) {
            jobs->rows[i] = i % 2 ? SIZE_MAX : 2 * (size_t)COUNT;
            jobs->pieces[i].bytes = 0;
        }
        write_buffer(jobs->list);
        EXPECT(took_two_hops(run_job(copier, jobs, DEVICE_INDEX, NULL)));
        end_job(jobs);
        EXPECT_STATUS(gpucopy_status(copier), cudaErrorInvalidValue);
    }
    OK(gpucopy_destroy(copier));
}

/* Two rows of the host change places, where the sample does not look. */
static void a_host_index_may_leave_the_block_beside_a_device_index(void)
{
    enum { EARLY = 32, LATE = 50, LEFT_OUT = 55 };
    static size_t on_host[COUNT];
    struct gpucopy *copier = new_gentle_copier();
    for (int uploads = 0; uploads < 2; uploads++) {
        new_job(jobs, uploads);
        jobs->rows[LEFT_OUT] = SIZE_MAX;
        write_buffer(jobs->list);
        for (size_t i = 0; i < COUNT; i++) {
            on_host[i] = i == EARLY ? LATE : i == LATE ? EARLY : i;
            if (i != LEFT_OUT)
                model_copy(jobs->to, jobs->from,
                           (struct gpucopy_piece){jobs->pieces[uploads ? i : on_host[i]].to,
                                                  jobs->pieces[uploads ? on_host[i] : i].from,
                                                  ROW_BYTES});
        }
        struct gpucopy_row_copy rows = {jobs->to.start,
                                        jobs->from.start,
                                        jobs->to.bytes / ROW_BYTES,
                                        jobs->from.bytes / ROW_BYTES,
                                        .bytes = ROW_BYTES,
                                        .count = COUNT};
        *(uploads ? &rows.from_index : &rows.to_index) =
            (struct gpucopy_index){on_host, GPUCOPY_INT64};
        *(uploads ? &rows.to_index : &rows.from_index) =
            (struct gpucopy_index){jobs->list.start, GPUCOPY_INT64, GPUCOPY_DEVICE};
        OK(gpucopy_rows(copier, jobs->route, &rows, NULL));
        size_t transfers;
        OK(gpucopy_last_call(copier, NULL, &transfers));
        EXPECT(SIZED(transfers > 4, true)); /* two slices, and then the rest */
        end_job(jobs);
        EXPECT_STATUS(gpucopy_status(copier), cudaErrorInvalidValue);
    }
    OK(gpucopy_destroy(copier));
}

static void a_late_mistake_names_its_piece(void)
{
    enum { MANY = 600, WRONG = 500 };
    static struct gpucopy_piece pieces[MANY];
    struct gpucopy *copier = new_gentle_copier();
    new_job(jobs, true);
    for (size_t i = 0; i < MANY; i++)
        pieces[i] = (struct gpucopy_piece){jobs->to.start + 32 * i, jobs->from.start + 16 * i, 16};
    pieces[WRONG].to = NULL;
    EXPECT_STATUS(gpucopy_pieces(copier, up, pieces, MANY, NULL), cudaErrorInvalidValue);
    EXPECT(strstr(gpucopy_explain(copier), "piece 500"));
    write_buffer(jobs->to);
    EXPECT(took_two_hops(run_job(copier, jobs, HOST_INDEX, NULL)));
    end_job(jobs);
    OK(gpucopy_destroy(copier));
}

static void a_second_stream_does_without_the_buffer(void)
{
    for (int uploads = 0; uploads < 2; uploads++) {
        struct gpucopy *copier = new_gentle_copier();
        cudaStream_t stalled = new_stream(), idle = new_stream();
        new_job(&jobs[0], uploads);
        new_job(&jobs[1], uploads);
        for (int stalls = 0; stalls < 2; stalls++) { /* loading a kernel may wait for the device */
            SIZED(emulator_stall(stalled), OK(keep_busy(100000, stalled)));
            run_job(copier, &jobs[0], PIECES, stalled);
            const size_t transfers = run_job(copier, &jobs[1], PIECES, idle);
            OK(cudaStreamSynchronize(idle));
            EXPECT(!stalls ||
                   (!took_two_hops(transfers) && cudaStreamQuery(stalled) == cudaErrorNotReady));
            SIZED(emulator_resume(), (void)0);
            OK(cudaStreamSynchronize(stalled));
        }
        EXPECT(took_two_hops(run_job(copier, &jobs[1], PIECES, idle)));
        OK(gpucopy_destroy(copier));
        end_job(&jobs[0]);
        end_job(&jobs[1]);
        OK(cudaStreamDestroy(stalled));
        OK(cudaStreamDestroy(idle));
    }
}

#ifdef EMULATED

static size_t free_bytes(void)
{
    size_t bytes, total;
    OK(cudaMemGetInfo(&bytes, &total));
    return bytes;
}

static void device_memory_stays_within_its_option(void)
{
    new_job(&jobs[0], true);
    new_job(&jobs[1], false);
    const size_t before = free_bytes(), allowed = 8 * MIB;
    struct gpucopy *copier =
        new_copier((struct gpucopy_options){.tuning = EAGER_TWO_HOPS, .device_bytes = allowed});
    EXPECT(free_bytes() == before);
    run_job(copier, &jobs[0], PIECES, NULL);
    run_job(copier, &jobs[1], PIECES, NULL);
    EXPECT(free_bytes() == before - allowed);
    OK(gpucopy_destroy(copier));
    EXPECT(free_bytes() == before);
    end_job(&jobs[0]);
    end_job(&jobs[1]);
}

/* The emulated device takes some time for any kernel, and so more than the least limit. */
static void the_soonest_aim_takes_one_hop_after_a_long_wait(void)
{
    new_job(jobs, true);
    struct gpucopy *copier = new_copier((struct gpucopy_options){
        .tuning = EAGER_TWO_HOPS " long_wait_us=1 one_hop_calls=2", .device_bytes = DEVICE_BYTES});
    for (int call = 0; call < 6; call++) {
        describe("call %d", call);
        EXPECT(took_two_hops(run_job(copier, jobs, PIECES, NULL)) == (call % 3 == 0));
        OK(cudaDeviceSynchronize());
    }
    OK(gpucopy_destroy(copier));
    end_job(jobs);
}

static void the_engine_alone_takes_the_last_pieces_of_a_gentle_call(void)
{
    enum { ALONE = 9 };
    struct gpucopy *copier = new_copier((struct gpucopy_options){
        .aim = GPUCOPY_GENTLE,
        .tuning = EAGER_TWO_HOPS " one_hop_uploads=9 one_hop_downloads=9 least_shared_bytes=1"
                                 " engine_bytes=1000",
        .device_bytes = DEVICE_BYTES});
    for (int uploads = 0; uploads < 2; uploads++)
        for (size_t gap = 0; gap < COUNT; gap += COUNT / 8 + 2) {
            describe("upload %d, gap before piece %zu", uploads, gap);
            new_job(jobs, uploads);
            if (gap)
                jobs->pieces[gap - 1].bytes--;
            const size_t transfers = run_job(copier, jobs, PIECES, NULL);
            EXPECT(gap || CUDART_VERSION < 12080 || transfers == 2 * (SLICES - 1) + ALONE);
            end_job(jobs);
        }
    OK(gpucopy_destroy(copier));
}

static void a_full_device_is_no_error(void)
{
    for (int pending = 0; pending < 2; pending++) {
        new_job(jobs, true);
        struct gpucopy *copier = new_copier(
            (struct gpucopy_options){.tuning = EAGER_TWO_HOPS, .device_bytes = 4 * free_bytes()});
        if (pending)
            EXPECT_STATUS(cudaSetDevice(-1), cudaErrorInvalidDevice);
        EXPECT(run_job(copier, jobs, PIECES, NULL) == 1);
        EXPECT_STATUS(cudaGetLastError(), pending ? cudaErrorInvalidDevice : cudaSuccess);
        OK(gpucopy_destroy(copier));
        end_job(jobs);
    }
}

#endif

int main(int argc, char **argv)
{
    const struct test tests[] = {
        {TEST(every_form_takes_them_both_ways)},
        {TEST(a_gap_that_the_sample_missed_is_kept)},
        {TEST(a_row_that_is_left_out_stays_as_it_was)},
        {TEST(a_host_index_may_leave_the_block_beside_a_device_index)},
        {TEST(a_late_mistake_names_its_piece)},
        {TEST(a_second_stream_does_without_the_buffer)},
#ifdef EMULATED
        {TEST(device_memory_stays_within_its_option)},
        {TEST(the_soonest_aim_takes_one_hop_after_a_long_wait)},
        {TEST(the_engine_alone_takes_the_last_pieces_of_a_gentle_call)},
        {TEST(a_full_device_is_no_error)},
#endif
    };
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
