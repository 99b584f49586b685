/* Writes that queue for PCIe hold up all of the GPU's other traffic. So each block of a gentle
 * download spaces its writes evenly in time, and no queue forms. Where PCIe is slower than that
 * pace, gates bound the queue: a warp writes only while it holds one, and keeps it until it has
 * read a word back, which PCIe answers only after the writes before it.
 *
 * A gate's lowest bit says that it is held. Its other bits mean nothing: they take a loaded word,
 * which makes the warp wait for that load. */
#pragma once

#include "grid.cuh"

constexpr unsigned block_gates = 8, longest_wait_ns = 1 << 20;
__shared__ unsigned gcp_gates[block_gates], gcp_next_write_ns;

static __device__ bool leads(unsigned lanes)
{
    return lanes >> threadIdx.x % warp_threads == 1;
}

/* Returns the lanes that have come in together. Each reserves `lane_ns` of the schedule. */
static __device__ unsigned enter_gate(unsigned loaded, float lane_ns)
{
    const unsigned lanes = __activemask();
    if (leads(lanes)) {
        const auto span = static_cast<unsigned>(lane_ns * static_cast<float>(__popc(lanes)));
        const unsigned turn = atomicAdd(&gcp_next_write_ns, span), now = clock_ns();
        if (turn - now > longest_wait_ns) /* the turn is past: restart, without catching up */
            atomicExch(&gcp_next_write_ns, now + span);
        while (turn - clock_ns() < longest_wait_ns ||
               atomicOr(&gcp_gates[threadIdx.x / warp_threads % block_gates], loaded | 1) & 1)
            continue;
    }
    __syncwarp(lanes);
    return lanes;
}

static __device__ void leave_gate(unsigned lanes, const volatile unsigned *written)
{
    __syncwarp(lanes);
    if (leads(lanes))
        atomicExch(&gcp_gates[threadIdx.x / warp_threads % block_gates], *written << 1);
    __syncwarp(lanes);
}
