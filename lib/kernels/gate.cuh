/* Writes that queue for PCIe hold up all of the GPU's other traffic. So in a gentle download a
 * warp writes only while it holds one of its block's gates, and keeps that until it has read a word
 * back: PCIe answers only after the writes before it. The gates bound what is queued, at any
 * speed of PCIe, while the other warps go on loading.
 *
 * A gate's lowest bit says that it is held. Its other bits mean nothing: they take a loaded word,
 * which makes the warp wait for that load. */
#pragma once

#include "grid.cuh"

static __device__ bool leads(unsigned lanes)
{
    return lanes >> threadIdx.x % warp_threads == 1;
}

/* Returns the lanes that have come in together. */
static __device__ unsigned enter_gate(unsigned *gate, unsigned loaded)
{
    const unsigned lanes = __activemask();
    if (leads(lanes))
        while (atomicOr(gate, loaded | 1) & 1)
            continue;
    __syncwarp(lanes);
    return lanes;
}

static __device__ void leave_gate(unsigned *gate, unsigned lanes, const volatile unsigned *written)
{
    __syncwarp(lanes);
    if (leads(lanes))
        atomicExch(gate, *written << 1);
    __syncwarp(lanes);
}
