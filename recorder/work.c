#include "recorder/work.h"

#include "recorder/cupti.h"
#include "recorder/hash.h"
#include "recorder/log.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A crash loses the buffers that CUPTI holds: about 2,400 kernels each. A buffer that is not full
 * is fetched after the period. */
enum { BUFFER_BYTES = 512 << 10, SPARE_BUFFERS = 8, FLUSH_PERIOD_NS = 250000000 };

/* CUPTI asks for a buffer on the program's thread and returns it on its own, where it is zeroed. */
static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *spares[SPARE_BUFFERS];
static size_t spare_count;

static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;
static bool exiting;

/* Turning the records off and on again costs as much as five of them. */
enum { RECORDED_IN_A_RUN = 32 };
static atomic_uint run_length;
static atomic_bool skips_copies;
static pthread_mutex_t switch_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_recording;

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    pthread_mutex_lock(&spares_lock);
    void *given = spare_count ? spares[--spare_count] : NULL;
    pthread_mutex_unlock(&spares_lock);
    if (!given)
        given =
            mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *buffer = given == MAP_FAILED ? NULL : given;
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void keep_buffer(uint8_t *buffer, size_t used_bytes)
{
    memset(buffer, 0, used_bytes);
    pthread_mutex_lock(&spares_lock);
    const bool kept = spare_count < SPARE_BUFFERS;
    if (kept)
        spares[spare_count++] = buffer;
    pthread_mutex_unlock(&spares_lock);
    if (!kept)
        munmap(buffer, BUFFER_BYTES);
}

static uint8_t memory_of(uint8_t cupti_kind)
{
    static const uint8_t kinds[] = {MEMORY_UNKNOWN, MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE,
                                    MEMORY_ARRAY,   MEMORY_MANAGED,  MEMORY_DEVICE, MEMORY_MANAGED};
    return cupti_kind < sizeof kinds ? kinds[cupti_kind] : MEMORY_UNKNOWN;
}

static struct work_record from_transfer(const struct cupti_transfer *transfer)
{
    const bool is_fill = transfer->activity == ACTIVITY_FILL;
    const bool is_peer = transfer->activity == ACTIVITY_PEER;
    return (struct work_record){
        .kind = is_fill ? RECORDED_FILL : RECORDED_COPY,
        .between_devices = is_peer,
        .to_memory = is_fill ? MEMORY_UNKNOWN : memory_of(transfer->to_memory),
        .from_memory = is_fill ? MEMORY_UNKNOWN : memory_of(transfer->from_memory),
        .device = transfer->device,
        .stream = transfer->stream,
        .correlation = is_peer ? transfer->peer_correlation : transfer->correlation,
        .start_ns = transfer->start_ns,
        .end_ns = transfer->end_ns,
        .bytes_or_name = transfer->bytes,
    };
}

/* All records of a kernel point at one copy of its name. */
static struct work_record from_kernel(const struct cupti_kernel *kernel)
{
    const uint64_t name = hash_add(RECORD_WORK, (uintptr_t)kernel->name);
    if (log_is_new(name))
        log_define_text(name, kernel->name ? kernel->name : "kernel");
    return (struct work_record){
        .kind = RECORDED_LAUNCH,
        .device = kernel->device,
        .stream = kernel->stream,
        .correlation = kernel->correlation,
        .start_ns = kernel->start_ns,
        .end_ns = kernel->end_ns,
        .bytes_or_name = name,
    };
}

static void log_work(const uint32_t *activity)
{
    struct work_record work;
    if (*activity == ACTIVITY_KERNEL)
        work = from_kernel((const void *)activity);
    else if (*activity == ACTIVITY_COPY || *activity == ACTIVITY_FILL || *activity == ACTIVITY_PEER)
        work = from_transfer((const void *)activity);
    else
        return;
    /* What has not ended when the program does has no times. */
    struct work_record *record =
        work.start_ns && work.end_ns >= work.start_ns ? log_reserve(sizeof work) : NULL;
    if (record) {
        *record = work;
        log_commit(record, RECORD_WORK, sizeof work);
    }
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                        size_t valid_bytes)
{
    (void)bytes;
    const uint32_t *activity = NULL;
    while (cupti.ActivityGetNextRecord(buffer, valid_bytes, &activity) == 0)
        log_work(activity);
    size_t dropped = 0;
    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == 0 && dropped)
        log_problem(PROBLEM_GPU_RECORDS_DROPPED, NULL);
    if (buffer)
        keep_buffer(buffer, valid_bytes);
}

/* Returns false once the program is exiting, when CUPTI may be gone. */
static bool flush(bool last)
{
    pthread_mutex_lock(&flush_lock);
    const bool is_open = !exiting;
    if (is_open)
        cupti.ActivityFlushAll(last ? CUPTI_FLUSH_FORCED : 0);
    exiting |= last;
    pthread_mutex_unlock(&flush_lock);
    return is_open;
}

static void *flush_now_and_then(void *unused)
{
    do
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_PERIOD_NS}, NULL);
    while (flush(false));
    return unused;
}

static void flush_at_exit(void)
{
    if (!log_is_forked())
        flush(true);
}

/* The thread takes none of the program's signals. */
static void start_flushing(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, flush_now_and_then, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    atexit(flush_at_exit);
}

void work_start(void)
{
    static const enum cupti_activity activities[] = {ACTIVITY_KERNEL, ACTIVITY_COPY, ACTIVITY_FILL,
                                                     ACTIVITY_PEER};
    cupti.ActivitySetAttribute(CUPTI_BUFFERS_ARE_ZEROED, &(size_t){1}, &(uint8_t){1});
    int result = cupti.ActivityRegisterTimestampCallback(log_clock_ns);
    if (!result)
        result = cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
    if (!result)
        start_flushing();
    for (size_t i = 0; !result && i < sizeof activities / sizeof *activities; i++)
        result = cupti.ActivityEnable(activities[i]);
    if (result)
        log_problem(PROBLEM_NO_GPU_RECORDS, cupti_result_text(result));
    is_recording = !result;
}

/* Threads may miscount the run, which costs a record at worst. A thread that finds another at the
 * switch does not wait, since it may hold a lock of CUPTI's. */
void work_expect(bool small_copy)
{
    const unsigned before = atomic_load_explicit(&run_length, memory_order_relaxed);
    const bool skips = small_copy && before == RECORDED_IN_A_RUN;
    const unsigned after = small_copy ? before + !skips : 0;
    if (after != before)
        atomic_store_explicit(&run_length, after, memory_order_relaxed);
    if (skips == skips_copies || !is_recording || pthread_mutex_trylock(&switch_lock) != 0)
        return;
    (skips ? cupti.ActivityDisable : cupti.ActivityEnable)(ACTIVITY_COPY);
    skips_copies = skips;
    pthread_mutex_unlock(&switch_lock);
}
