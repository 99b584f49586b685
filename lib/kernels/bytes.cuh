/* A team of threads copies one range of any alignment. */
#pragma once

#include "gate.cuh"

constexpr int vector_bytes = sizeof(uint4), least_team = LINE_BYTES / vector_bytes;

/* The 16 bytes that start `shift` bytes into `low`, and go on in `high`. */
static __device__ uint4 splice(uint4 low, uint4 high, unsigned shift)
{
    if (shift & 8) {
        low = {low.z, low.w, high.x, high.y};
        high = {high.z, high.w, 0, 0};
    }
    if (shift & 4) {
        low = {low.y, low.z, low.w, high.x};
        high.x = high.y;
    }
    const unsigned bits = shift % 4 * 8;
    return {__funnelshift_r(low.x, low.y, bits), __funnelshift_r(low.y, low.z, bits),
            __funnelshift_r(low.z, low.w, bits), __funnelshift_r(low.w, high.x, bits)};
}

/* The threads' places are moved back by `skew` vectors, and those that fall off the front take the
 * last ones. `vector_ns` is the time between the block's 16-byte writes, or 0 for no limit. */
template <bool shifted>
static __device__ void copy_vectors(uint4 *to, const uint4 *from, int count, unsigned shift,
                                    int skew, int lane, int team, float vector_ns)
{
    const auto place = [=](int n) { return n < skew ? n - skew + count : n - skew; };
    for (int first = lane; first < count; first += loads_in_flight * team) {
        uint4 low[loads_in_flight] = {}, high[loads_in_flight] = {};
#pragma unroll
        for (int k = 0; k < loads_in_flight; k++) {
            const int n = first + k * team;
            if (n < count) {
                low[k] = __ldg(from + place(n));
                if (shifted)
                    high[k] = __ldg(from + place(n) + 1);
            }
        }
        const int round = min(count - (first - lane), loads_in_flight * team);
        const float each = round > team ? static_cast<float>(round) / static_cast<float>(team) : 1;
        const unsigned lanes =
            vector_ns > 0 ? enter_gate(low[0].x | low[loads_in_flight - 1].x, vector_ns * each) : 0;
#pragma unroll
        for (int k = 0; k < loads_in_flight; k++) {
            const int n = first + k * team;
            if (n < count)
                to[place(n)] = shifted ? splice(low[k], high[k], shift) : low[k];
        }
        if (vector_ns > 0)
            leave_gate(lanes, &to[place(min(first + (loads_in_flight - 1) * team, count - 1))].x);
    }
}

static __device__ int offset_in(const void *address, int unit)
{
    return static_cast<int>(reinterpret_cast<uintptr_t>(address) % static_cast<unsigned>(unit));
}

/* Whole aligned vectors in the middle, single bytes at the ends; nothing outside is even read. */
static __device__ void copy_bytes(unsigned char *to, const unsigned char *from, int bytes,
                                  bool reads_host, int lane, int team, float vector_ns)
{
    int head = (vector_bytes - offset_in(to, vector_bytes)) % vector_bytes;
    const int shift = (offset_in(from, vector_bytes) + head) % vector_bytes;
    if (head < shift)
        head += vector_bytes;
    const int overhang = shift ? vector_bytes - shift : 0;
    const int vectors = bytes > head + overhang ? (bytes - head - overhang) / vector_bytes : 0;

    if (vectors > 0) {
        auto *wide_to = reinterpret_cast<uint4 *>(to + head);
        const auto *wide_from = reinterpret_cast<const uint4 *>(from + head - shift);
        /* An access that straddles two lines of host memory costs two requests on PCIe. */
        const int in_line = offset_in(reads_host ? wide_from : wide_to, LINE_BYTES) / vector_bytes;
        const int skew = in_line < vectors ? in_line : 0;
        if (shift)
            copy_vectors<true>(wide_to, wide_from, vectors, static_cast<unsigned>(shift), skew,
                               lane, team, vector_ns);
        else
            copy_vectors<false>(wide_to, wide_from, vectors, 0, skew, lane, team, vector_ns);
    }

    /* The ends are under 64 bytes. All their loads come first, since each may cross PCIe. */
    const int middle = vectors * vector_bytes, ends = bytes - middle;
    if (lane >= ends)
        return;
    unsigned char values[4 * vector_bytes / least_team];
#pragma unroll
    for (int k = 0, i = lane; k < int{sizeof values}; k++, i += team)
        values[k] = i < ends ? __ldg(from + (i < head ? i : i + middle)) : 0;
#pragma unroll
    for (int k = 0, i = lane; k < int{sizeof values}; k++, i += team)
        if (i < ends)
            to[i < head ? i : i + middle] = values[k];
}
