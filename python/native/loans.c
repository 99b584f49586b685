#include "loans.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* The collector polls, since a host function would hold up the stream. It goes on for a while after
 * the last loan, so that a run of calls does not pay for waking it. */
enum { TICK_NS = 5000000, IDLE_TICKS = 20 };

struct loan {
    struct loan *next;
    PyObject *held;
    cudaEvent_t event;
    struct memory_range *pinned;
    size_t pinned_count, pinned_room;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct loan *running, **running_end = &running; /* oldest first */
static cudaError_t unreported;                         /* of a copy whose loan has ended */

/* Needs no lock, since the driver ends a graph's loan from a thread of its own. */
static struct loan *_Atomic ended;

static struct {
    pthread_t thread;
    sem_t wake;
    atomic_bool started, stopped;
    atomic_int device; /* of the latest loan */
} collector = {.device = -1};

/* Changed with the GIL, or in a child that has one thread. */
static enum { UNUSED, USED, INHERITED } history;

static void on_fork(void)
{
    history = INHERITED;
}

bool loans_began(void)
{
    return history == USED;
}

bool loans_inherited(void)
{
    return history == INHERITED;
}

struct relaxation loans_relax(void)
{
    struct relaxation relaxation = {.before = cudaStreamCaptureModeRelaxed};
    relaxation.error = cudaThreadExchangeStreamCaptureMode(&relaxation.before);
    return relaxation;
}

void loans_restore(struct relaxation relaxation)
{
    if (!relaxation.error)
        cudaThreadExchangeStreamCaptureMode(&relaxation.before);
}

static void wake_collector(void)
{
    if (collector.started)
        sem_post(&collector.wake);
}

void loan_end(struct loan *loan)
{
    loan->next = ended;
    while (!atomic_compare_exchange_weak(&ended, &loan->next, loan))
        ;
}

void loans_release(void)
{
    for (struct loan *loan = atomic_exchange(&ended, NULL), *next; loan; loan = next) {
        next = loan->next;
        Py_DECREF(loan->held);
        free(loan->pinned);
        free(loan);
    }
}

/* Returns whether any are left. A copy whose event gives an error will not go on either. */
static bool sweep(bool all)
{
    pthread_mutex_lock(&lock);
    struct loan **link = &running;
    while (*link) {
        struct loan *loan = *link;
        const cudaError_t state = cudaEventQuery(loan->event);
        if (state != cudaErrorNotReady) {
            unreported = unreported ? unreported : state;
            *link = loan->next;
            cudaEventDestroy(loan->event);
            loan_end(loan);
        } else if (all) {
            link = &loan->next;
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

cudaError_t loan_add_pinned(struct loan *loan, struct memory_range range)
{
    if (loan->pinned_count == loan->pinned_room) {
        const size_t room = 2 * loan->pinned_room + 1;
        struct memory_range *pinned = realloc(loan->pinned, room * sizeof *pinned);
        if (!pinned)
            return cudaErrorMemoryAllocation;
        loan->pinned = pinned;
        loan->pinned_room = room;
    }
    loan->pinned[loan->pinned_count++] = range;
    return cudaSuccess;
}

bool loans_use(struct memory_range range)
{
    bool used = false;
    pthread_mutex_lock(&lock);
    for (const struct loan *loan = running; loan && !used; loan = loan->next)
        for (size_t i = 0; i < loan->pinned_count && !used; i++)
            used = ranges_meet(loan->pinned[i], range) && cudaEventQuery(loan->event);
    pthread_mutex_unlock(&lock);
    return used;
}

void loans_poll(void)
{
    sweep(false);
}

/* Left as it starts, a thread would make a context on GPU 0, which the process may not be using,
 * and its questions would spoil another thread's capture. */
static bool sweep_as_guest(void)
{
    return collector.device >= 0 && !cudaSetDevice(collector.device) && !loans_relax().error &&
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
        loans_release();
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

struct loan *loan_new(PyObject *held)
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
    struct loan *loan = calloc(1, sizeof *loan);
    if (loan)
        loan->held = Py_NewRef(held);
    else
        PyErr_NoMemory();
    return loan;
}

void loans_stop(void)
{
    if (atomic_exchange(&collector.stopped, true) || !collector.started)
        return;
    wake_collector();
    pthread_join(collector.thread, NULL);
}

cudaError_t loan_until_done(struct loan *loan, int device, cudaStream_t stream)
{
    cudaError_t error = cudaEventCreateWithFlags(&loan->event, cudaEventDisableTiming);
    if (!error && (error = cudaEventRecord(loan->event, stream)))
        cudaEventDestroy(loan->event);
    if (error) {
        cudaStreamSynchronize(stream);
        loan_end(loan);
        return error;
    }
    pthread_mutex_lock(&lock);
    *running_end = loan;
    running_end = &loan->next;
    pthread_mutex_unlock(&lock);
    collector.device = device;
    wake_collector();
    return cudaSuccess;
}

static void CUDART_CB on_graph_destroyed(void *loan)
{
    loan_end(loan);
    wake_collector();
}

static cudaError_t graph_of(cudaStream_t stream, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus status;
#if CUDART_VERSION >= 13000
    return cudaStreamGetCaptureInfo(stream, &status, NULL, graph, NULL, NULL, NULL);
#else
    return cudaStreamGetCaptureInfo(stream, &status, NULL, graph, NULL, NULL);
#endif
}

cudaError_t loan_to_graph(struct loan *loan, int device, cudaStream_t capturing)
{
    collector.device = device;
    cudaGraph_t graph;
    cudaUserObject_t owner;
    cudaError_t error = graph_of(capturing, &graph);
    if (!error)
        error = cudaUserObjectCreate(&owner, loan, on_graph_destroyed, 1,
                                     cudaUserObjectNoDestructorSync);
    if (error)
        loan_end(loan);
    else if ((error = cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove)))
        cudaUserObjectRelease(owner, 1);
    return error;
}

cudaError_t loans_wait(void)
{
    /* Other threads may go on copying, but one that waits too must wait for the loans taken here.
     */
    static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&waiting);
    pthread_mutex_lock(&lock);
    struct loan *loan = running;
    running = NULL;
    running_end = &running;
    cudaError_t first_error = unreported;
    unreported = cudaSuccess;
    pthread_mutex_unlock(&lock);

    for (struct loan *next; loan; loan = next) {
        next = loan->next;
        const cudaError_t error = cudaEventSynchronize(loan->event);
        first_error = first_error ? first_error : error;
        cudaEventDestroy(loan->event);
        loan_end(loan);
    }
    pthread_mutex_unlock(&waiting);
    return first_error;
}
