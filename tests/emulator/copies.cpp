/* Copies and fills: what the driver refuses, what it stages, and when it waits. */
#include "tests/emulator/blocks.h"
#include "tests/emulator/streams.h"

#include <cstring>

using namespace emulator;

namespace
{

struct Side {
    const char *start;
    size_t pitch, slice_pitch;
};

struct Copy {
    Side to, from;
    cudaExtent extent;
};

Copy flat(void *to, const void *from, size_t bytes)
{
    return {{(char *)to, bytes, bytes}, {(const char *)from, bytes, bytes}, {bytes, 1, 1}};
}

bool is_empty(const cudaExtent &extent)
{
    return !extent.width || !extent.height || !extent.depth;
}

size_t span(const Side &side, const cudaExtent &extent)
{
    return size_add(size_add(size_multiply(extent.depth - 1, side.slice_pitch),
                             size_multiply(extent.height - 1, side.pitch)),
                    extent.width);
}

bool is_pageable(const Side &side)
{
    return !block_at(side.start);
}

bool is_on_host(const Side &side)
{
    return zone_of(side.start) == Zone::pinned || zone_of(side.start) == Zone::pageable;
}

bool is_one_allocation(const char *start, size_t bytes)
{
    const Block *block = block_at(start);
    if (!block)
        return start && zone_of(start) == Zone::pageable;
    return block_holds(*block, start, bytes) &&
           (block->kind != EMULATOR_ADDRESS_RANGE || bytes_are_open(start, bytes));
}

bool may_be(const Side &side, bool on_device)
{
    return on_device ? !is_on_host(side) : zone_of(side.start) != Zone::device;
}

cudaError_t check(const Copy &copy, cudaMemcpyKind kind)
{
    if ((unsigned)kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (is_empty(copy.extent))
        return cudaSuccess;
    const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    const bool as_said = may_be(copy.to, to_device) && may_be(copy.from, from_device);
    const bool valid = (kind == cudaMemcpyDefault || as_said) &&
                       is_one_allocation(copy.to.start, span(copy.to, copy.extent)) &&
                       is_one_allocation(copy.from.start, span(copy.from, copy.extent));
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}

char *reach(const char *start, size_t bytes)
{
    if (zone_of(start) != Zone::pageable && !bytes_are_open(start, bytes))
        misuse("a copy ran on memory that was freed, or that its stream had not yet waited for");
    return unprotected(start);
}

void perform(const Copy &copy)
{
    const auto row = [&](const Side &side, size_t y, size_t z) {
        return reach(side.start + z * side.slice_pitch + y * side.pitch, copy.extent.width);
    };
    for (size_t z = 0; z < copy.extent.depth; z++)
        for (size_t y = 0; y < copy.extent.height; y++)
            memcpy(row(copy.to, y, z), row(copy.from, y, z), copy.extent.width);
}

/* Reads the source now, and writes the destination later. */
Step staged(const Copy &copy)
{
    const cudaExtent &extent = copy.extent;
    const size_t slice_bytes = extent.width * extent.height;
    const std::shared_ptr<char[]> stage(new char[slice_bytes * extent.depth]);
    const Side middle = {stage.get(), extent.width, slice_bytes};
    perform({middle, copy.from, extent});
    return [stage, rest = Copy{copy.to, middle, extent}] { perform(rest); };
}

/* Driver 580 reads a short pinned source at once if the stream has no work of its own. That is kind
 * to a program that reuses the source too early, so here it does so only where it is wrong. */
bool is_read_out_of_turn(const Copy &copy, cudaStream_t stream)
{
    const cudaExtent &extent = copy.extent;
    return is_on_host(copy.from) && extent.height * extent.depth == 1 && extent.width <= 24 << 10 &&
           only_awaits_its_turn(stream);
}

cudaError_t copy_async(const Copy &copy, cudaMemcpyKind kind, cudaStream_t stream)
{
    const cudaError_t error = check(copy, kind);
    Capture *capture = capture_of(stream).get();
    if (capture && error)
        capture->invalidated = true;
    if (error || is_empty(copy.extent))
        return error;

    const Step step = [copy] { perform(copy); };
    if (capture) {
        hold_work(stream, step);
    } else if (is_pageable(copy.to) || (is_on_host(copy.to) && is_on_host(copy.from))) {
        hold_work(stream, step);
        run_stream(stream);
    } else {
        hold_work(stream, is_pageable(copy.from) || is_read_out_of_turn(copy, stream) ? staged(copy)
                                                                                      : step);
    }
    return context_error();
}

cudaError_t copy_rows(const Copy &copy, cudaMemcpyKind kind, cudaStream_t stream)
{
    for (const Side &side : {copy.to, copy.from})
        if (side.pitch < copy.extent.width || side.pitch > settings.max_pitch)
            return cudaErrorInvalidPitchValue;
    return copy_async(copy, kind, stream);
}

} // namespace

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, cudaMemcpyKind kind)
{
    return call([&] {
        if (capture_forbids())
            return cudaErrorStreamCaptureUnsupported;
        /* An upload from pageable memory returns once it is staged, and a copy within the device
         * at once. */
        const Copy copy = flat(dst, src, count);
        if (is_pageable(copy.from))
            run_stream(nullptr);
        const cudaError_t error = copy_async(copy, kind, nullptr);
        if (!is_pageable(copy.from) &&
            (zone_of(dst) != Zone::device || zone_of(src) != Zone::device))
            run_stream(nullptr);
        return error ? error : context_error();
    });
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return call([&] { return copy_async(flat(dst, src, count), kind, stream); });
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream)
{
    const Copy copy = {{(char *)dst, dpitch}, {(const char *)src, spitch}, {width, height, 1}};
    return call([&] { return copy_rows(copy, kind, stream); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *p, cudaStream_t stream)
{
    const auto side = [](const cudaPitchedPtr &array, const cudaPos &at) {
        const size_t slice_pitch = array.pitch * array.ysize;
        return Side{(char *)array.ptr + at.z * slice_pitch + at.y * array.pitch + at.x, array.pitch,
                    slice_pitch};
    };
    const auto fits = [&](const cudaPitchedPtr &array, const cudaPos &at) {
        return p->extent.depth <= 1 || at.y + p->extent.height <= array.ysize;
    };
    return call([&] {
        if (p->srcArray || p->dstArray || !fits(p->srcPtr, p->srcPos) ||
            !fits(p->dstPtr, p->dstPos))
            return cudaErrorInvalidValue;
        return copy_rows({side(p->dstPtr, p->dstPos), side(p->srcPtr, p->srcPos), p->extent},
                         p->kind, stream);
    });
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return call([&] {
        if (count == 0)
            return cudaSuccess;
        if (!block_at(devPtr) || !is_one_allocation((char *)devPtr, count))
            return cudaErrorInvalidValue;
        hold_work(stream, [=] { memset(reach((char *)devPtr, count), value, count); });
        return cudaSuccess;
    });
}

#if CUDART_VERSION >= 12080

static bool are_valid(const cudaMemcpyAttributes *attributes, const size_t *firsts,
                      size_t attribute_count, size_t copy_count)
{
    for (size_t i = 0; i < attribute_count; i++) {
        const cudaMemcpySrcAccessOrder order = attributes[i].srcAccessOrder;
        if (order == cudaMemcpySrcAccessOrderInvalid || order > cudaMemcpySrcAccessOrderAny ||
            firsts[i] >= copy_count || (i ? firsts[i] <= firsts[i - 1] : firsts[i] != 0))
            return false;
    }
    return attribute_count > 0;
}

/* Driver 580 has failed on 12 MB of short pieces of mixed sizes, and has taken 3 MB. */
static bool may_break_the_driver(const size_t *sizes, size_t count)
{
    size_t short_bytes = 0;
    bool ragged = false;
    for (size_t i = 0; i < count; i++) {
        short_bytes += sizes[i] <= 24 << 10 ? sizes[i] : 0;
        ragged |= sizes[i] != sizes[0];
    }
    return ragged && short_bytes > 4 << 20;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemcpyBatchAsync(void *const *dsts, const void *const *srcs, const size_t *sizes,
                                 size_t count, cudaMemcpyAttributes *attrs, size_t *attrsIdxs,
                                 size_t numAttrs, cudaStream_t stream)
#else
cudaError_t cudaMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
                                 cudaMemcpyAttributes *attrs, size_t *attrsIdxs, size_t numAttrs,
                                 size_t *, cudaStream_t stream)
#endif
{
    return call([&] {
        if (settings.driver_version < 12080)
            return cudaErrorCallRequiresNewerDriver;
        if (capture_of(stream) && capture_forbids())
            return cudaErrorStreamCaptureUnsupported;
        if (is_legacy(stream) || !are_valid(attrs, attrsIdxs, numAttrs, count))
            return cudaErrorInvalidValue;
        if (may_break_the_driver(sizes, count))
            return cudaErrorLaunchFailure;
        /* Nothing promises that an empty copy is taken. */
        for (size_t i = 0; i < count; i++)
            if (!sizes[i] || check(flat(dsts[i], srcs[i], sizes[i]), cudaMemcpyDefault))
                return cudaErrorInvalidValue;

        /* Backwards, since the copies have no order. */
        for (size_t i = count, group = numAttrs - 1; i-- > 0;) {
            group -= i < attrsIdxs[group];
            const Copy copy = flat(dsts[i], srcs[i], sizes[i]);
            const bool now = attrs[group].srcAccessOrder == cudaMemcpySrcAccessOrderDuringApiCall ||
                             is_read_out_of_turn(copy, stream);
            hold_work(
                stream, now ? staged(copy) : [copy] { perform(copy); });
        }
        return cudaSuccess;
    });
}

#endif
