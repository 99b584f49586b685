#include "recorder/log.h"

#include "recorder/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_TEXT = 2000, SEEN_IDS = 1 << 16, SEEN_WAYS = 4 };

struct log {
    uint32_t number;
    char *chunk; /* or null */
    size_t used;
    struct log *next_idle;
};

static char folder[PATH_MAX - 64];
static pthread_key_t thread_end;
static _Thread_local struct log *own;
static _Atomic uint64_t seen[SEEN_IDS];
static atomic_bool stopped;
static bool uses_cuda, forked;

/* The lock guards what follows it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char path[PATH_MAX];
static off_t file_bytes;
static uint32_t log_count;
static struct log *idle; /* of threads that have ended: the next thread goes on in the same chunk */

/* A write beyond the limit of `ulimit -f` would kill the program. */
static bool may_write(off_t end)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)end <= limit.rlim_cur;
}

void log_problem(enum problem_kind kind, const char *detail)
{
    struct problem problem = {.happened = 1};
    snprintf(problem.detail, sizeof problem.detail, "%s", detail ? detail : "");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/" RECORDER_PROBLEMS, folder);
    const off_t place = (off_t)(kind * sizeof problem);
    const int file =
        may_write(place + (off_t)sizeof problem) ? open(name, O_WRONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    const ssize_t written = pwrite(file, &problem, sizeof problem, place);
    (void)written; /* there is nowhere else to report it */
    close(file);
}

/* The file is opened anew each time, since the program may close descriptors that it does not know.
 */
static int open_file(void)
{
    if (*path)
        return open(path, O_RDWR | O_CLOEXEC);
    snprintf(path, sizeof path, "%s/" RECORDER_PROCESS_PREFIX "XXXXXX", folder);
    return mkostemp(path, O_CLOEXEC);
}

/* Returns an errno. The disk's blocks are claimed first: a full disk under a mapping is SIGBUS. */
static int map_next_chunk(char **chunk)
{
    if (!may_write(file_bytes + CHUNK_BYTES))
        return EFBIG;
    const int file = open_file();
    if (file < 0)
        return errno;
    int cause;
    while ((cause = posix_fallocate(file, file_bytes, CHUNK_BYTES)) == EINTR)
        continue;
    void *mapped =
        cause ? MAP_FAILED
              : mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, file_bytes);
    if (mapped != MAP_FAILED) {
        *chunk = mapped;
        file_bytes += CHUNK_BYTES;
    } else if (!cause) {
        cause = errno;
    }
    close(file);
    return cause;
}

static void drop_chunk(struct log *log)
{
    if (log->chunk)
        munmap(log->chunk, CHUNK_BYTES);
    log->chunk = NULL;
}

static void stop(int cause)
{
    if (!atomic_exchange(&stopped, true))
        log_problem(PROBLEM_CANNOT_WRITE, strerror(cause));
}

static void *room_in(struct log *log, size_t bytes)
{
    if (log->chunk && log->used + bytes <= CHUNK_BYTES)
        return log->chunk + log->used;

    drop_chunk(log);
    pthread_mutex_lock(&lock);
    const int cause = map_next_chunk(&log->chunk);
    pthread_mutex_unlock(&lock);
    if (!log->chunk) {
        stop(cause);
        return NULL;
    }
    *(struct chunk_head *)log->chunk = (struct chunk_head){log->number, (uint32_t)getpid()};
    log->used = sizeof(struct chunk_head);
    return log->chunk + log->used;
}

static void take_log(void)
{
    pthread_mutex_lock(&lock);
    own = idle;
    if (own)
        idle = own->next_idle;
    else if ((own = calloc(1, sizeof *own)))
        own->number = ++log_count;
    pthread_mutex_unlock(&lock);
    if (!own) {
        stop(ENOMEM);
        return;
    }
    pthread_setspecific(thread_end, own);
    struct thread_record *record = room_in(own, sizeof *record);
    if (record) {
        record->thread = (uint32_t)syscall(SYS_gettid);
        log_commit(record, RECORD_THREAD, sizeof *record);
    }
}

static void leave_log(void *ended)
{
    struct log *log = ended;
    pthread_mutex_lock(&lock);
    log->next_idle = idle;
    idle = log;
    pthread_mutex_unlock(&lock);
    own = NULL;
}

void *log_reserve(size_t bytes)
{
    if (!own && !stopped)
        take_log();
    return stopped || !own ? NULL : room_in(own, bytes);
}

void log_commit(void *record, enum record_type type, size_t bytes)
{
    struct record_head *head = record;
    head->words = (uint16_t)((bytes + 7) / 8);
    __atomic_store_n(&head->type, (uint16_t)type, __ATOMIC_RELEASE);
    own->used += (size_t)head->words * 8;
    __builtin_prefetch((char *)record + 256, 1);
}

bool log_is_new(uint64_t id)
{
    _Atomic uint64_t *ways = &seen[id % (SEEN_IDS / SEEN_WAYS) * SEEN_WAYS];
    size_t way = 0;
    for (; way < SEEN_WAYS; way++) {
        const uint64_t held = atomic_load_explicit(&ways[way], memory_order_relaxed);
        if (held == id)
            return false;
        if (!held)
            break;
    }
    atomic_store_explicit(&ways[way < SEEN_WAYS ? way : (id >> 32) % SEEN_WAYS], id,
                          memory_order_relaxed);
    return true;
}

void log_define_text(uint64_t id, const char *text)
{
    const size_t length = strnlen(text, LONGEST_TEXT);
    const size_t bytes = sizeof(struct text_record) + length + 1;
    struct text_record *record = log_reserve(bytes);
    if (!record)
        return;
    record->id = id;
    memcpy(record->text, text, length);
    log_commit(record, RECORD_TEXT, bytes);
}

uint64_t log_text(const char *text)
{
    const uint64_t id = hash_text(0, text);
    if (log_is_new(id))
        log_define_text(id, text);
    return id;
}

/* The child must never write to the parent's chunks. If it may yet start CUDA, it gets a file of
 * its own. */
static void after_fork(void)
{
    forked = uses_cuda;
    stopped = stopped || forked;
    own = idle = NULL;
    pthread_setspecific(thread_end, NULL);
    pthread_mutex_init(&lock, NULL);
    *path = '\0';
    file_bytes = 0;
    if (!stopped)
        memset((void *)seen, 0, sizeof seen);
}

static void start(void)
{
    const char *given = getenv(RECORDER_FOLDER);
    if (given && strlen(given) < sizeof folder && pthread_key_create(&thread_end, leave_log) == 0 &&
        pthread_atfork(NULL, NULL, after_fork) == 0)
        memcpy(folder, given, strlen(given) + 1);
}

bool log_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return *folder;
}

void log_note_cuda(void)
{
    uses_cuda = true;
}

bool log_is_forked(void)
{
    return forked;
}
