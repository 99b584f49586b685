#include "measure/chain.h"

#include "base/memory.h"
#include "kernels/neighbour.h"

#include <math.h>

/* About one product of two large matrices. A read takes as long as its weights need. */
static const double multiply_us = 200;

enum { LANES = 32 };

static cudaError_t release(void *resource)
{
    const struct chain *chain = resource;
    cudaError_t status = first_error(cudaFree(chain->weights), cudaFree(chain->sums));
    FOR_EACH (graph, chain->graphs, CHAIN_GRAPHS)
        if (*graph)
            status = first_error(status, cudaGraphExecDestroy(*graph));
    if (chain->began)
        status = first_error(status, cudaEventDestroy(chain->began));
    if (chain->ended)
        status = first_error(status, cudaEventDestroy(chain->ended));
    return chain->stream ? first_error(status, cudaStreamDestroy(chain->stream)) : status;
}

static cudaError_t launch_step(const struct chain *chain)
{
    if (chain->kind == NEIGHBOUR_MEMORY)
        return launch_neighbour_read(chain->sums, chain->weights, chain->blocks, chain->stream);
    return launch_neighbour_multiply(chain->sums, chain->passes, chain->blocks, chain->stream);
}

static bool time_step(struct trial *t, struct chain *chain)
{
    CHECK(launch_step(chain));
    CHECK(cudaEventRecord(chain->began, chain->stream));
    CHECK(launch_step(chain));
    CHECK(cudaEventRecord(chain->ended, chain->stream));
    return chain_finish(t, chain, &chain->step_us);
}

static bool size_products(struct trial *t, struct chain *chain)
{
    do {
        chain->passes = 2 * chain->passes + 1;
        if (!time_step(t, chain))
            return false;
    } while (chain->step_us < multiply_us / 2);
    chain->passes = (uint32_t)fmax(round(chain->passes * multiply_us / chain->step_us), 1);
    for (uint32_t i = 0; i < chain->threads; i++)
        chain->shares[i] =
            i < LANES ? neighbour_product(i, chain->passes) : chain->shares[i - LANES];
    return true;
}

static void sum_weights(struct chain *chain)
{
    for (size_t thread = 0; thread < chain->threads; thread++)
        for (size_t word = 0; word < 4 * (size_t)READ_VECTORS; word++)
            chain->shares[thread] +=
                neighbour_weight(4 * neighbour_vector(thread, word / 4) + word % 4);
}

bool chain_open(struct trial *t, struct chain *chain, enum neighbour_kind kind)
{
    const struct device *device = trial_device(t);
    chain->kind = kind;
    trial_defer(t, release, chain);
    CHECK(cudaStreamCreateWithFlags(&chain->stream, cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&chain->began, cudaEventDefault));
    CHECK(cudaEventCreateWithFlags(&chain->ended, cudaEventDefault));

    if (kind == NEIGHBOUR_MEMORY) { /* so much that little of it is still in L2 */
        chain->blocks = (unsigned)size_divide_up(3 * device->l2_bytes, READ_BLOCK_BYTES);
        chain->threads = (size_t)chain->blocks * READ_THREADS;
        CHECK(cudaMalloc(&chain->weights, (size_t)chain->blocks * READ_BLOCK_BYTES));
    } else {
        int processors;
        CHECK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device->index));
        chain->blocks = (unsigned)processors;
        chain->threads = (size_t)chain->blocks * MULTIPLY_THREADS;
    }
    CHECK(cudaMalloc((void **)&chain->sums, chain->threads * sizeof *chain->sums));
    chain->shares = trial_memory(t, chain->threads, sizeof *chain->shares);
    chain->seen = trial_memory(t, chain->threads, sizeof *chain->seen);
    if (kind == NEIGHBOUR_MEMORY)
        sum_weights(chain);
    return chain_reset(t, chain) && (kind == NEIGHBOUR_MEMORY || size_products(t, chain)) &&
           time_step(t, chain);
}

/* A graph's first launch uploads it, which must not count as the chain's time. */
static bool make_graph(struct trial *t, struct chain *chain, size_t power)
{
    cudaGraph_t graph = NULL;
    bool launched = true;
    CHECK(cudaStreamBeginCapture(chain->stream, cudaStreamCaptureModeThreadLocal));
    for (size_t i = 0; launched && i < (size_t)1 << power; i++)
        launched = ACCEPT("launch_step", launch_step(chain));
    CHECK(cudaStreamEndCapture(chain->stream, &graph));
    const bool made = launched && ACCEPT("cudaGraphInstantiate",
                                         cudaGraphInstantiate(&chain->graphs[power], graph, 0));
    CHECK(cudaGraphDestroy(graph));
    if (!made)
        return false;

    CHECK(cudaGraphLaunch(chain->graphs[power], chain->stream));
    chain->steps += 1U << power;
    return true;
}

static size_t launches_of(size_t steps, size_t power)
{
    return power + 1 < CHAIN_GRAPHS ? steps >> power & 1 : steps >> power;
}

bool chain_start(struct trial *t, struct chain *chain, size_t steps)
{
    for (size_t power = 0; power < CHAIN_GRAPHS; power++)
        if (launches_of(steps, power) && !chain->graphs[power] && !make_graph(t, chain, power))
            return false;

    /* One untimed step comes first, so that the host gets ahead of the GPU. */
    CHECK(launch_step(chain));
    CHECK(cudaEventRecord(chain->began, chain->stream));
    for (size_t power = CHAIN_GRAPHS; power-- > 0;)
        for (size_t i = 0; i < launches_of(steps, power); i++)
            CHECK(cudaGraphLaunch(chain->graphs[power], chain->stream));
    CHECK(cudaEventRecord(chain->ended, chain->stream));
    chain->steps += (uint32_t)steps + 1;
    CHECK(cudaEventSynchronize(chain->began));
    return true;
}

bool chain_finish(struct trial *t, const struct chain *chain, double *us)
{
    float ms;
    CHECK(cudaEventSynchronize(chain->ended));
    CHECK(cudaEventElapsedTime(&ms, chain->began, chain->ended));
    *us = ms * 1e3;
    return true;
}

bool chain_reset(struct trial *t, struct chain *chain)
{
    if (chain->weights)
        CHECK(launch_neighbour_weights(chain->weights, chain->blocks, chain->stream));
    CHECK(cudaMemsetAsync(chain->sums, 0, chain->threads * sizeof *chain->sums, chain->stream));
    CHECK(cudaStreamSynchronize(chain->stream));
    chain->steps = 0;
    return true;
}

bool chain_check(struct trial *t, const struct chain *chain)
{
    CHECK(cudaMemcpyAsync(chain->seen, chain->sums, chain->threads * sizeof *chain->sums,
                          cudaMemcpyDeviceToHost, chain->stream));
    CHECK(cudaStreamSynchronize(chain->stream));
    for (size_t i = 0; i < chain->threads; i++)
        if (chain->seen[i] != chain->steps * chain->shares[i])
            return trial_fail(t, "wrong data: the output of the concurrent kernels is wrong");
    return true;
}
