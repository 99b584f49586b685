#include "check.h"
#include "compat.h"

#include <stdlib.h>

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

static cudaError_t search_node(cudaGraphNode_t node, uintptr_t address, struct allocation *found)
{
    enum cudaGraphNodeType type;
    struct cudaMemAllocNodeParams made = {0};
    TRY(cudaGraphNodeGetType(node, &type));
    if (type == cudaGraphNodeTypeMemAlloc)
        TRY(cudaGraphMemAllocNodeGetParams(node, &made));
    const uintptr_t start = (uintptr_t)made.dptr, end = start + made.bytesize;
    if (address >= start && address < end)
        *found = (struct allocation){start, end, GPUCOPY_DEVICE,   made.poolProps.location.id,
                                     start, end, .reachable = true};
    return cudaSuccess;
}

/* What cudaMallocAsync gives during a capture is known only to the graph until that runs. */
static cudaError_t search_graph(cudaStream_t stream, uintptr_t address, struct allocation *found)
{
    cudaGraph_t graph;
    size_t count;
    TRY(compat_captured_graph(stream, &graph));
    TRY(cudaGraphGetNodes(graph, NULL, &count));
    if (!count)
        return cudaSuccess;
    cudaGraphNode_t *nodes = calloc(count, sizeof *nodes);
    cudaError_t status =
        nodes ? cudaGraphGetNodes(graph, nodes, &count) : cudaErrorMemoryAllocation;
    for (size_t i = 0; !status && i < count; i++)
        status = search_node(nodes[i], address, found);
    free(nodes);
    return status;
}

cudaError_t gcp_query_address(const struct call *call, uintptr_t address,
                              enum gpucopy_memory expected, struct allocation *found)
{
    unsigned type = 0, managed = 0, access = 0;
    int device = -1;
    CUdeviceptr start = 0, mapping = 0, on_device = 0;
    size_t bytes = 0, mapping_bytes = 0;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,       CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,    CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,  CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS};
    void *values[] = {&type,  &managed, &device,        &on_device, &start,
                      &bytes, &mapping, &mapping_bytes, &access};

    /* The driver and the runtime give their errors the same numbers. */
    TRY((cudaError_t)call->copier->query_pointer(sizeof names / sizeof *names, names, values,
                                                 address));
    const bool is_device = managed || type == CU_MEMORYTYPE_DEVICE;
    const bool has_mapping = !managed && address - mapping < mapping_bytes;
    *found = (struct allocation){
        .start = start,
        .end = start + bytes,
        .memory = is_device ? GPUCOPY_DEVICE
                  : type    ? GPUCOPY_PINNED
                            : GPUCOPY_PAGEABLE,
        .device = is_device && !managed ? device : -1,
        .mapping_start = has_mapping ? mapping : start,
        .mapping_end = has_mapping ? mapping + mapping_bytes : start + bytes,
        .reachable = managed || on_device == address,
        .read_only = !managed && access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ,
    };
    return !type && expected == GPUCOPY_DEVICE && call->facts.capturing
               ? search_graph(call->stream, address, found)
               : cudaSuccess;
}

cudaError_t gcp_room_at(struct call *call, enum side side, const void *start, size_t *room)
{
    struct allocation *found = &call->latest[side];
    const uintptr_t at = (uintptr_t)start;
    if (at && (at < found->start || at >= found->end))
        TRY(gcp_query_address(call, at, memory_on(call, side), found));
    *room = !at ? 0 : found->memory == GPUCOPY_PAGEABLE ? SIZE_MAX : found->end - at;
    call->pinned_as_pageable |= at && found->memory != memory_on(call, side);
    return cudaSuccess;
}
