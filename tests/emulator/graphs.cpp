/* Graphs of captured work, and the objects that they own. */
#include "tests/emulator/streams.h"

using namespace emulator;

static Handles<cudaGraph_t, Graph, EMULATOR_GRAPH> graphs;
static Handles<cudaGraphExec_t, Graph, EMULATOR_GRAPH_EXEC> executables;

void emulator::reset_graphs()
{
    graphs.objects.clear();
    executables.objects.clear();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode)
{
    return call([&] {
        if (is_legacy(stream))
            return cudaErrorStreamCaptureUnsupported;
        if (capture_of(stream))
            return cudaErrorIllegalState;
        capture_of(stream) = std::make_unique<Capture>(Capture{mode});
        return cudaSuccess;
    });
}

static cudaStreamCaptureStatus status_of(const Capture *capture)
{
    return !capture               ? cudaStreamCaptureStatusNone
           : capture->invalidated ? cudaStreamCaptureStatusInvalidated
                                  : cudaStreamCaptureStatusActive;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *pCaptureStatus)
{
    return call([&] {
        *pCaptureStatus = status_of(capture_of(stream).get());
        return cudaSuccess;
    });
}

/* The graph that this gives serves only cudaGraphRetainUserObject, until the capture ends. */
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData **,
#endif
                                     size_t *)
{
    return call([&] {
        if (dependencies_out)
            misuse("a capture's nodes are not emulated");
        if (id_out)
            *id_out = (uintptr_t)capture_of(stream).get();
        *captureStatus_out = status_of(capture_of(stream).get());
        if (graph_out)
            *graph_out = (cudaGraph_t)stream;
        return cudaSuccess;
    });
}

/* Allocations cannot be captured here, and no other node has a handle. */
cudaError_t cudaGraphGetNodes(cudaGraph_t, cudaGraphNode_t *, size_t *numNodes)
{
    return call([&] {
        *numNodes = 0;
        return cudaSuccess;
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t, cudaGraphNodeType *)
{
    misuse("a node was used that was never given");
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t, cudaMemAllocNodeParams *)
{
    misuse("a node was used that was never given");
}

/* The handle is the caller's one reference. */
cudaError_t cudaUserObjectCreate(cudaUserObject_t *object_out, void *ptr, cudaHostFn_t destroy,
                                 unsigned initialRefcount, unsigned flags)
{
    return call([&] {
        if (initialRefcount != 1 || flags != cudaUserObjectNoDestructorSync)
            return cudaErrorInvalidValue;
        *object_out = (cudaUserObject_t) new std::shared_ptr<void>(ptr, destroy);
        return cudaSuccess;
    });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned)
{
    return cleanup_call([&] {
        delete (std::shared_ptr<void> *)object;
        return cudaSuccess;
    });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned,
                                      unsigned flags)
{
    return call([&] {
        auto *reference = (std::shared_ptr<void> *)object;
        const auto &capture = capture_of((cudaStream_t)graph);
        if (!capture)
            return cudaErrorInvalidValue;
        capture->graph.user_objects.push_back(*reference);
        if (flags & cudaGraphUserObjectMove)
            delete reference;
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
    *pGraph = error ? nullptr : graphs.add(std::make_shared<Graph>(std::move(capture->graph)));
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
        hold_work(stream, [graph = executables[graphExec]] {
            for (const Step &step : graph->steps)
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
