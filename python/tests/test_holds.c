/* The extension's holds under ThreadSanitizer. A mutex stands in for the GIL. */
#include "python/native/holds.h"

#include "tests/gpucopy/harness.h"

#include <pthread.h>

enum { THREADS = 3, HOLDS = 300 };

static pthread_mutex_t gil = PTHREAD_MUTEX_INITIALIZER;
static PyObject arrays[THREADS][HOLDS];
static size_t freed;

PyObject *PyExc_RuntimeError;

void PyErr_SetString(PyObject *Py_UNUSED(type), const char *Py_UNUSED(text))
{
    abort();
}

PyObject *PyErr_NoMemory(void)
{
    abort();
}

PyGILState_STATE PyGILState_Ensure(void)
{
    pthread_mutex_lock(&gil);
    return PyGILState_UNLOCKED;
}

void PyGILState_Release(PyGILState_STATE Py_UNUSED(state))
{
    pthread_mutex_unlock(&gil);
}

void _Py_Dealloc(PyObject *Py_UNUSED(array)) // NOLINT(bugprone-reserved-identifier): Python's name
{
    freed++;
}

/* The graph is destroyed at once, which ends the hold. */
static void give_to_graph(struct hold *hold, cudaStream_t stream)
{
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    OK(hold_to_graph(hold, 0, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphDestroy(graph));
}

static void *make_holds(void *argument)
{
    PyObject *own = argument;
    cudaStream_t stream = new_stream();
    for (size_t i = 0; i < HOLDS; i++) {
        PyGILState_STATE state = PyGILState_Ensure();
        holds_release();
        struct hold *hold = hold_new(&own[i]);
        PyGILState_Release(state);

        const struct memory_range range = {(uintptr_t)&own[i], sizeof *own};
        OK(hold_add_pinned(hold, range));
        if (i % 7 == 0)
            hold_end(hold);
        else if (i % 7 == 1)
            give_to_graph(hold, stream);
        else
            OK(hold_until_done(hold, 0, stream));
        holds_poll();
        holds_use(range);
        if (i % 50 == 25) {
            OK(holds_wait());
            EXPECT(!holds_use(range));
            usleep(6000); /* so that the collector has its turn */
        }
    }
    OK(cudaStreamDestroy(stream));
    return NULL;
}

static void threads_and_the_collector_let_each_array_go_once(void)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, make_holds, arrays[i]) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    holds_stop();
    OK(holds_wait());
    OK(cudaDeviceSynchronize());
    holds_release();
    EXPECT(freed == (size_t)THREADS * HOLDS);
}

int main(int argc, char **argv)
{
    const struct test tests[] = {{TEST(threads_and_the_collector_let_each_array_go_once)}};
    return run_tests(tests, COUNT_OF(tests), argc, argv);
}
