#include "recorder/calls.h"

#include "recorder/arguments.h"
#include "recorder/gpus.h"
#include "recorder/log.h"
#include "recorder/stack.h"
#include "recorder/work.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* CUDA 13.0 has 807 ids for the driver and 523 for the runtime. */
enum { MOST_IDS = 1200, PIECES_IN_A_RECORD = 512, KNOWN_STREAMS = 8 };

/* The GPU takes under 2 us for such a copy. */
enum { SMALL_COPY_BYTES = 16 << 10 };

/* The place in this table is also the id of the name's text. */
static struct function functions[2 * MOST_IDS];

static CUresult (*stream_is_capturing)(CUstream, CUstreamCaptureStatus *);
static atomic_int open_captures;

/* Goes up when a stream or a context ends, since the next may get the same handle. */
static atomic_uint handle_generation = 1;

struct known_stream {
    CUcontext context;
    CUstream stream;
    unsigned generation;
    bool per_thread, has_id;
    uint32_t device, id;
};

static _Thread_local struct thread {
    /* The runtime calls the driver, and only the outermost call counts. They share one correlation
     * id with the GPU's records. */
    unsigned depth;
    uint64_t start_ns;
    struct known_stream streams[KNOWN_STREAMS];
} this_thread;

static const struct known_stream *look_up_stream(struct thread *thread, CUcontext context,
                                                 CUstream stream, bool per_thread)
{
    const uint64_t spread = (uintptr_t)stream * 0x9E3779B97F4A7C15U;
    struct known_stream *known = &thread->streams[(spread >> 32) % KNOWN_STREAMS];
    const unsigned generation = handle_generation;
    if (known->generation == generation && known->context == context && known->stream == stream &&
        known->per_thread == per_thread)
        return known;
    *known = (struct known_stream){context, stream, generation, per_thread};
    if (context) {
        cupti.GetDeviceId(context, &known->device);
        known->has_id = cupti.GetStreamIdEx(context, stream, per_thread, &known->id) == 0;
    }
    return known;
}

/* A stream can join a capture by waiting for an event, so only the driver knows. */
static bool is_captured(const struct function *function, const struct arguments *arguments)
{
    if (open_captures <= 0 || !arguments->has_stream || !stream_is_capturing)
        return false;
    /* NOLINTBEGIN(performance-no-int-to-ptr): CUDA's own handles */
    CUstream stream =
        !arguments->stream && function->per_thread ? CU_STREAM_PER_THREAD : arguments->stream;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream && stream != CU_STREAM_LEGACY)
        stream_is_capturing(stream, &status);
    /* NOLINTEND(performance-no-int-to-ptr) */
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* Returns their bytes. */
static uint64_t log_pieces(const struct arguments *arguments)
{
    uint64_t sum = 0;
    for (size_t first = 0; first < arguments->batch_count; first += PIECES_IN_A_RECORD) {
        const size_t left = arguments->batch_count - first;
        const size_t count = left < PIECES_IN_A_RECORD ? left : PIECES_IN_A_RECORD;
        const size_t bytes = sizeof(struct pieces_record) + count * sizeof(struct recorded_piece);
        struct pieces_record *record = log_reserve(bytes);
        if (!record)
            break;
        record->count = (uint32_t)count;
        for (size_t i = 0; i < count; i++) {
            record->pieces[i] = batch_piece(arguments, first + i);
            sum += record->pieces[i].bytes;
        }
        log_commit(record, RECORD_PIECES, bytes);
    }
    return sum;
}

static void log_call(struct thread *thread, const struct function *function,
                     const struct cupti_call *call, uint64_t end_ns)
{
    const uint8_t kind = function->signature->kind;
    struct arguments arguments;
    function_arguments(function, call->arguments, &arguments);
    const bool is_on_nothing =
        (kind == RECORDED_ALLOCATE || kind == RECORDED_FREE) && !arguments.piece.to;
    if (is_on_nothing || is_captured(function, &arguments))
        return;

    gpus_log();
    const uint64_t stack = function->needs_stack ? stack_log() : 0;
    const struct known_stream *known =
        look_up_stream(thread, call->context, arguments.stream, function->per_thread);
    if (arguments.batch_count)
        arguments.piece.bytes = log_pieces(&arguments);
    const bool has_shape = kind == RECORDED_COPY && arguments.shape.height;
    const size_t bytes = sizeof(struct call_record) + (has_shape ? sizeof arguments.shape : 0);
    struct call_record *record = log_reserve(bytes);
    if (!record)
        return;
    *record = (struct call_record){
        .kind = kind,
        .flags = (uint8_t)((function >= functions + MOST_IDS ? RECORDED_BY_RUNTIME : 0) |
                           (arguments.batch_count ? RECORDED_BATCH : 0) |
                           (has_shape ? RECORDED_SHAPE : 0) |
                           (arguments.is_handle ? RECORDED_HANDLE : 0) |
                           (arguments.has_stream && known->has_id ? RECORDED_STREAM : 0)),
        .to_memory = arguments.to_memory,
        .from_memory = arguments.from_memory,
        .name = (uint16_t)(function - functions),
        .device = (uint16_t)known->device,
        .stream = known->id,
        .correlation = call->correlation,
        .start_ns = thread->start_ns,
        .end_ns = end_ns,
        .stack = stack,
        .piece = arguments.piece,
    };
    if (has_shape)
        *record->shape = arguments.shape;
    const uint64_t spent_ns = log_clock_ns() - end_ns;
    record->recorder_ns = spent_ns < UINT32_MAX ? (uint32_t)spent_ns : UINT32_MAX;
    log_commit(record, RECORD_CALL, bytes);
}

/* Where the arguments do not say which way a copy goes, the GPU's record may be needed for that. */
static bool is_small_copy(const struct function *function, const struct cupti_call *call)
{
    if (function->signature->kind != RECORDED_COPY || !function->is_flat)
        return false;
    struct arguments arguments;
    function_arguments(function, call->arguments, &arguments);
    return arguments.piece.bytes <= SMALL_COPY_BYTES && arguments.to_memory &&
           arguments.from_memory;
}

static void enter(struct thread *thread, const struct function *function,
                  const struct cupti_call *call)
{
    if (thread->depth++ > 0)
        return;
    const uint8_t kind = function->signature->kind;
    if (kind == RECORDED_COPY || kind == RECORDED_LAUNCH)
        work_expect(is_small_copy(function, call));
    thread->start_ns = log_clock_ns();
}

static void leave(struct thread *thread, const struct function *function,
                  const struct cupti_call *call)
{
    /* The call that starts CUDA may have begun before the recorder was loaded. */
    if (thread->depth == 0 || --thread->depth > 0 || *call->result != 0)
        return;
    const uint8_t kind = function->signature->kind;
    if (kind == BEGINS_CAPTURE || kind == ENDS_CAPTURE)
        open_captures += kind == BEGINS_CAPTURE ? 1 : -1;
    else
        log_call(thread, function, call, log_clock_ns());
}

static struct function *function_of(enum cupti_domain domain, uint32_t id)
{
    return &functions[(domain == DOMAIN_RUNTIME ? MOST_IDS : 0) + id];
}

void calls_listen(void *user, enum cupti_domain domain, uint32_t id, const void *data)
{
    (void)user;
    struct thread *thread = &this_thread;
    if (domain == DOMAIN_RESOURCE) {
        /* Whichever call comes first creates the context, and is not charged for that time. */
        if (id == CONTEXT_CREATED)
            thread->start_ns = log_clock_ns();
        handle_generation++;
        return;
    }
    const bool is_call = domain == DOMAIN_DRIVER || domain == DOMAIN_RUNTIME;
    if (!is_call || id >= MOST_IDS || !function_of(domain, id)->signature || log_is_forked())
        return;
    const int programs_errno = errno;
    const struct cupti_call *call = data;
    if (call->is_exit)
        leave(thread, function_of(domain, id), call);
    else
        enter(thread, function_of(domain, id), call);
    errno = programs_errno;
}

static void follow_domain(enum cupti_domain domain)
{
    for (uint32_t id = 1; id < MOST_IDS; id++) {
        const char *name = NULL;
        struct function *function = function_of(domain, id);
        if (cupti.GetCallbackName(domain, id, &name) != 0 || !name)
            continue;
        *function = function_named(name);
        if (!function->signature)
            continue;
        log_define_text((uint64_t)(function - functions), function->name);
        cupti.EnableCallback(1, cupti.subscriber, domain, id);
    }
}

void calls_start(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    driver = driver ? driver : RTLD_DEFAULT;
    *(void **)&stream_is_capturing = dlsym(driver, "cuStreamIsCapturing");
    gpus_start(driver);
    follow_domain(DOMAIN_DRIVER);
    follow_domain(DOMAIN_RUNTIME);
    cupti.EnableCallback(1, cupti.subscriber, DOMAIN_RESOURCE, CONTEXT_CREATED);
    cupti.EnableCallback(1, cupti.subscriber, DOMAIN_RESOURCE, CONTEXT_ENDING);
    cupti.EnableCallback(1, cupti.subscriber, DOMAIN_RESOURCE, STREAM_ENDING);
}
