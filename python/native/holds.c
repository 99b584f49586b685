#include "holds.h"

#include "../../lib/src/compat.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* The collector polls, since a host function would hold up the stream. It goes on for a while after
 * the last hold, so that a run of calls does not pay for waking it. */
enum { TICK_NS = 5000000, IDLE_TICKS = 20 };

struct hold {
    struct hold *next;
    PyObject *held;
    cudaEvent_t event;
    struct memory_range *pinned;
    size_t pinned_count, pinned_room;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hold *running, **running_end = &running; /* oldest first */
static cudaError_t unreported;                         /* of a copy whose hold has ended */

/* Needs no lock, since the driver ends a graph's hold from a thread of its own. */
static struct hold *_Atomic ended;

static struct {
    pthread_t thread;
    sem_t wake;
    atomic_bool started, stopped;
    atomic_int device; /* of the latest hold */
} collector = {.device = -1};

/* Changed with the GIL, or in a child that has one thread. */
static enum { UNUSED, USED, INHERITED } history;

static void on_fork(void)
{
    history = INHERITED;
}

bool holds_began(void)
{
    return history == USED;
}

bool holds_inherited(void)
{
    return history == INHERITED;
}

struct relaxation holds_relax(void)
{
    struct relaxation relaxation = {.before = cudaStreamCaptureModeRelaxed};
    relaxation.error = cudaThreadExchangeStreamCaptureMode(&relaxation.before);
    return relaxation;
}

void holds_restore(struct relaxation relaxation)
{
    if (!relaxation.error)
        cudaThreadExchangeStreamCaptureMode(&relaxation.before);
}

static void wake_collector(void)
{
    if (collector.started)
        sem_post(&collector.wake);
}

void hold_end(struct hold *hold)
{
    hold->next = ended;
    while (!atomic_compare_exchange_weak(&ended, &hold->next, hold))
        ;
}

void holds_release(void)
{
    for (struct hold *hold = atomic_exchange(&ended, NULL), *next; hold; hold = next) {
        next = hold->next;
        Py_DECREF(hold->held);
        free(hold->pinned);
        free(hold);
    }
}

/* Returns whether any are left. A copy whose event gives an error will not go on either. */
static bool sweep(bool all)
{
    pthread_mutex_lock(&lock);
    struct hold **link = &running;
    while (*link) {
        struct hold *hold = *link;
        const cudaError_t state = cudaEventQuery(hold->event);
        if (state != cudaErrorNotReady) {
            unreported = unreported ? unreported : state;
            *link = hold->next;
            cudaEventDestroy(hold->event);
            hold_end(hold);
        } else if (all) {
            link = &hold->next;
        } else {
            break;
        }
    }
    if (!*link)
        running_end = link;
    const bool any = running;
    pthread_mutex_unlock(&lock);
    return any;
}

cudaError_t hold_add_pinned(struct hold *hold, struct memory_range range)
{
    if (hold->pinned_count == hold->pinned_room) {
        const size_t room = 2 * hold->pinned_room + 1;
        struct memory_range *pinned = realloc(hold->pinned, room * sizeof *pinned);
        if (!pinned)
            return cudaErrorMemoryAllocation;
        hold->pinned = pinned;
        hold->pinned_room = room;
    }
    hold->pinned[hold->pinned_count++] = range;
    return cudaSuccess;
}

bool holds_use(struct memory_range range)
{
    bool used = false;
    pthread_mutex_lock(&lock);
    for (const struct hold *hold = running; hold && !used; hold = hold->next)
        for (size_t i = 0; i < hold->pinned_count && !used; i++)
            used = ranges_meet(hold->pinned[i], range) && cudaEventQuery(hold->event);
    pthread_mutex_unlock(&lock);
    return used;
}

void holds_poll(void)
{
    sweep(false);
}

/* Left as it starts, a thread would make a context on GPU 0, which the process may not be using,
 * and its questions would spoil another thread's capture. */
static bool sweep_as_guest(void)
{
    return collector.device >= 0 && !cudaSetDevice(collector.device) && !holds_relax().error &&
           sweep(true);
}

/* Returns whether there was anything to do. */
static bool tick(void)
{
    nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL);
    bool busy = false;
    while (sem_trywait(&collector.wake) == 0)
        busy = true;
    busy |= sweep_as_guest();
    if (ended) {
        const PyGILState_STATE state = PyGILState_Ensure();
        holds_release();
        PyGILState_Release(state);
    }
    return busy;
}

static void *collect(void *unused)
{
    while (!collector.stopped) {
        sem_wait(&collector.wake);
        for (int idle = 0; idle < IDLE_TICKS && !collector.stopped;)
            idle = tick() ? 0 : idle + 1;
    }
    return unused;
}

struct hold *hold_new(PyObject *held)
{
    if (history == INHERITED) {
        PyErr_SetString(PyExc_RuntimeError, "CUDA cannot be used in a process that was forked "
                                            "after a copy: use the 'spawn' start method");
        return NULL;
    }
    if (history == UNUSED && pthread_atfork(NULL, NULL, on_fork) != 0) {
        PyErr_NoMemory();
        return NULL;
    }
    history = USED;

    if (!collector.started && !collector.stopped) {
        sem_init(&collector.wake, 0, 0);
        collector.started = pthread_create(&collector.thread, NULL, collect, NULL) == 0;
    }
    struct hold *hold = calloc(1, sizeof *hold);
    if (hold)
        hold->held = Py_NewRef(held);
    else
        PyErr_NoMemory();
    return hold;
}

void holds_stop(void)
{
    if (atomic_exchange(&collector.stopped, true) || !collector.started)
        return;
    wake_collector();
    pthread_join(collector.thread, NULL);
}

cudaError_t hold_until_done(struct hold *hold, int device, cudaStream_t stream)
{
    cudaError_t error = cudaEventCreateWithFlags(&hold->event, cudaEventDisableTiming);
    if (!error && (error = cudaEventRecord(hold->event, stream)))
        cudaEventDestroy(hold->event);
    if (error) {
        cudaStreamSynchronize(stream);
        hold_end(hold);
        return error;
    }
    pthread_mutex_lock(&lock);
    *running_end = hold;
    running_end = &hold->next;
    pthread_mutex_unlock(&lock);
    collector.device = device;
    wake_collector();
    return cudaSuccess;
}

static void CUDART_CB on_graph_destroyed(void *hold)
{
    hold_end(hold);
    wake_collector();
}

cudaError_t hold_to_graph(struct hold *hold, int device, cudaStream_t capturing)
{
    collector.device = device;
    cudaGraph_t graph;
    cudaUserObject_t owner;
    cudaError_t error = compat_captured_graph(capturing, &graph);
    if (!error)
        error = cudaUserObjectCreate(&owner, hold, on_graph_destroyed, 1,
                                     cudaUserObjectNoDestructorSync);
    if (error)
        hold_end(hold);
    else if ((error = cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove)))
        cudaUserObjectRelease(owner, 1);
    return error;
}

cudaError_t holds_wait(void)
{
    /* Other threads may go on copying, but one that waits too must wait for the holds taken here.
     */
    static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&waiting);
    pthread_mutex_lock(&lock);
    struct hold *hold = running;
    running = NULL;
    running_end = &running;
    cudaError_t first_error = unreported;
    unreported = cudaSuccess;
    pthread_mutex_unlock(&lock);

    for (struct hold *next; hold; hold = next) {
        next = hold->next;
        const cudaError_t error = cudaEventSynchronize(hold->event);
        first_error = first_error ? first_error : error;
        cudaEventDestroy(hold->event);
        hold_end(hold);
    }
    pthread_mutex_unlock(&waiting);
    return first_error;
}
