/* Graphs of captured copies. */
#include "tests/emulator/streams.h"

using namespace emulator;

using Steps = std::vector<Step>;

static Handles<cudaGraph_t, Steps, EMULATOR_GRAPH> graphs;
static Handles<cudaGraphExec_t, Steps, EMULATOR_GRAPH_EXEC> executables;

void emulator::reset_graphs()
{
    graphs.objects.clear();
    executables.objects.clear();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode)
{
    return call([&] {
        if (is_legacy(stream))
            return cudaErrorStreamCaptureUnsupported;
        if (capture_of(stream))
            return cudaErrorIllegalState;
        capture_of(stream) = std::make_unique<Capture>();
        return cudaSuccess;
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    std::unique_ptr<Capture> capture;
    const cudaError_t error = cleanup_call([&] {
        capture = std::move(capture_of(stream));
        if (!capture)
            return cudaErrorIllegalState;
        return capture->invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
    });
    const std::lock_guard<std::mutex> guard(runtime_lock);
    *pGraph = error ? nullptr : graphs.add(std::make_shared<Steps>(std::move(capture->steps)));
    return error;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long)
{
    return call([&] {
        *pGraphExec = executables.add(graphs[graph]);
        return cudaSuccess;
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    return call([&] {
        hold_work(stream, [steps = executables[graphExec]] {
            for (const Step &step : *steps)
                step();
        });
        return cudaSuccess;
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return cleanup_call([&] { return graphs.remove(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    return cleanup_call([&] { return executables.remove(graphExec); });
}
