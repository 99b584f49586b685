#include "call.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const memory_names[] = {
    [GPUCOPY_PAGEABLE] = "pageable", [GPUCOPY_PINNED] = "pinned", [GPUCOPY_DEVICE] = "device"};

cudaError_t gpucopy_memory_of(const void *address, enum gpucopy_memory *memory, int *device)
{
    if (!address || !memory)
        return cudaErrorInvalidValue;
    struct cudaPointerAttributes attributes;
    TRY(cudaPointerGetAttributes(&attributes, address));
    *memory = attributes.type == cudaMemoryTypeUnregistered ? GPUCOPY_PAGEABLE
              : attributes.type == cudaMemoryTypeHost       ? GPUCOPY_PINNED
                                                            : GPUCOPY_DEVICE;
    if (device)
        *device = *memory == GPUCOPY_DEVICE ? attributes.device : -1;
    return cudaSuccess;
}

cudaError_t gcp_find_pointer_query(pointer_query **query)
{
    static const char name[] = "cuPointerGetAttributes";
    void *function = NULL;
#if CUDART_VERSION >= 13000
    TRY(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, NULL));
#else
    TRY(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, NULL));
#endif
    *query = (pointer_query *)function;
    return function ? cudaSuccess : cudaErrorInsufficientDriver;
}

static cudaError_t search_nodes(const cudaGraphNode_t *nodes, size_t count, uintptr_t address,
                                struct allocation *found)
{
    for (size_t i = 0; i < count; i++) {
        enum cudaGraphNodeType type;
        struct cudaMemAllocNodeParams node;
        TRY(cudaGraphNodeGetType(nodes[i], &type));
        if (type != cudaGraphNodeTypeMemAlloc)
            continue;
        TRY(cudaGraphMemAllocNodeGetParams(nodes[i], &node));
        const uintptr_t start = (uintptr_t)node.dptr;
        if (address - start < node.bytesize)
            *found = (struct allocation){start, start + node.bytesize, GPUCOPY_DEVICE,
                                         node.poolProps.location.id, true};
    }
    return cudaSuccess;
}

/* What cudaMallocAsync gives during a capture is known only to the graph until that runs. */
static cudaError_t search_graph(const struct call *call, uintptr_t address,
                                struct allocation *found)
{
    cudaGraph_t graph;
    size_t count;
    TRY(gcp_call_graph(call, &graph));
    TRY(cudaGraphGetNodes(graph, NULL, &count));
    if (!count)
        return cudaSuccess;
    cudaGraphNode_t *nodes = calloc(count, sizeof *nodes);
    if (!nodes)
        return cudaErrorMemoryAllocation;
    cudaError_t status = cudaGraphGetNodes(graph, nodes, &count);
    if (!status)
        status = search_nodes(nodes, count, address, found);
    free(nodes);
    return status;
}

cudaError_t gcp_locate(const struct call *call, const void *address, enum gpucopy_memory expected,
                       struct allocation *found)
{
    const uintptr_t at = (uintptr_t)address;
    if (at >= found->start && at < found->end)
        return cudaSuccess;

    unsigned type = 0, managed = 0;
    int device = -1;
    CUdeviceptr start = 0, on_device = 0;
    size_t bytes = 0;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *values[] = {&type, &managed, &device, &on_device, &start, &bytes};

    /* The driver and the runtime give their errors the same numbers. */
    TRY((cudaError_t)call->copier->query_pointer(sizeof names / sizeof *names, names, values, at));
    const bool is_device = managed || type == CU_MEMORYTYPE_DEVICE;
    *found = (struct allocation){
        .start = start,
        .end = start + bytes,
        .memory = is_device ? GPUCOPY_DEVICE
                  : type    ? GPUCOPY_PINNED
                            : GPUCOPY_PAGEABLE,
        .device = is_device && !managed ? device : -1,
        .reachable = is_device || on_device == at,
    };
    return !type && expected == GPUCOPY_DEVICE && call->capturing ? search_graph(call, at, found)
                                                                  : cudaSuccess;
}

static cudaError_t refuse_range(struct call *call, struct label label, const char *fault)
{
    if (!label.item)
        return MISTAKE(call, "`%s` %s", label.member, fault);
    return MISTAKE(call, "%s %zu: `%s` %s", label.item, label.number, label.member, fault);
}

static bool is_as_expected(struct call *call, const struct allocation *found,
                           enum gpucopy_memory expected)
{
    if (expected == GPUCOPY_PAGEABLE) {
        call->pinned_as_pageable |= found->memory == GPUCOPY_PINNED;
        return found->memory != GPUCOPY_DEVICE;
    }
    call->unreachable |= !found->reachable;
    return found->memory == expected &&
           (found->device < 0 || found->device == call->copier->device);
}

static cudaError_t refuse_memory(struct call *call, const struct allocation *found,
                                 enum gpucopy_memory expected, struct label label)
{
    char fault[96];
    if (found->memory == expected)
        snprintf(fault, sizeof fault, "is memory of device %d, but the handle serves device %d",
                 found->device, call->copier->device);
    else
        snprintf(fault, sizeof fault, "is %s memory, but the call says %s",
                 memory_names[found->memory], memory_names[expected]);
    return refuse_range(call, label, fault);
}

cudaError_t gcp_check_range(struct call *call, struct allocation *latest,
                            enum gpucopy_memory expected, const void *start, size_t bytes,
                            struct label label)
{
    if (!start)
        return refuse_range(call, label, "is null");
    if (!is_sound_range(start, bytes))
        return refuse_range(call, label, "has a size that overflows");

    TRY(gcp_locate(call, start, expected, latest));
    if (!is_as_expected(call, latest, expected))
        return refuse_memory(call, latest, expected, label);
    if (expected == GPUCOPY_PAGEABLE || (uintptr_t)start + bytes <= latest->end)
        return cudaSuccess;

    /* A large pool is sometimes registered in several parts. */
    while (expected == GPUCOPY_PINNED && latest->end > (uintptr_t)start) {
        const uintptr_t end = latest->end;
        TRY(gcp_locate(call, (const char *)start + (end - (uintptr_t)start), expected, latest));
        if (!is_as_expected(call, latest, expected) || latest->end <= end)
            break;
        if ((uintptr_t)start + bytes <= latest->end)
            return cudaSuccess;
    }
    return refuse_range(call, label, "runs past the end of its allocation");
}

cudaError_t gcp_check_piece(struct call *call, const struct gpucopy_piece *piece, size_t number)
{
    if (!piece->bytes)
        return cudaSuccess;
    TRY(gcp_check_range(call, &call->latest[TO], call->route.to, piece->to, piece->bytes,
                        (struct label){"piece", number, "to"}));
    return gcp_check_range(call, &call->latest[FROM], call->route.from, piece->from, piece->bytes,
                           (struct label){"piece", number, "from"});
}
