/* Unwinding by the tables takes microseconds, as long as a small copy. So it is done once for each
 * stack, to learn where the return addresses lie. Given the stack pointer and the return addresses
 * so far, a table then says where the next one is, and a known stack takes one read a frame. Any
 * address that differs leads to no entry, and so back to the unwinder. */
#include "recorder/native_stack.h"

#include "recorder/hash.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <unwind.h>

/* An entry has the top of its key, over the next address's distance from the base in words. */
enum { ENTRIES = 1 << 17, WAYS = 4, DISTANCE_BITS = 24 };
enum { UNKNOWN = 0, LAST = (1 << DISTANCE_BITS) - 1 };

static _Atomic uint64_t entries[ENTRIES];
static uintptr_t end_start;
static size_t end_bytes;

void native_stack_end_at(uintptr_t start, size_t bytes)
{
    end_start = start;
    end_bytes = bytes;
}

static _Atomic uint64_t *ways_of(uint64_t key)
{
    return &entries[key % (ENTRIES / WAYS) * WAYS];
}

static size_t recall(uint64_t key)
{
    for (size_t way = 0; way < WAYS; way++) {
        const uint64_t entry = atomic_load_explicit(&ways_of(key)[way], memory_order_relaxed);
        if ((entry ^ key) >> DISTANCE_BITS == 0)
            return entry & LAST;
    }
    return UNKNOWN;
}

static void learn(uint64_t key, size_t distance)
{
    size_t way = 0;
    for (; way < WAYS; way++) {
        const uint64_t entry = atomic_load_explicit(&ways_of(key)[way], memory_order_relaxed);
        if (!entry || (entry ^ key) >> DISTANCE_BITS == 0)
            break;
    }
    atomic_store_explicit(&ways_of(key)[way < WAYS ? way : (key >> 20) % WAYS],
                          key >> DISTANCE_BITS << DISTANCE_BITS | distance, memory_order_relaxed);
}

struct walk {
    const uintptr_t *base;
    uintptr_t *addresses;
    size_t count;
    uint64_t key;
    bool learns;
};

/* On x86-64 a return address lies just below its caller's frame. Where it does not, as on Arm or
 * above a signal handler, the rest of the stack is not learnt. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *walking)
{
    struct walk *walk = walking;
    const uintptr_t address = _Unwind_GetIP(frame), top = _Unwind_GetCFA(frame);
    if (!address)
        return _URC_END_OF_STACK;
    if (!walk->count && top <= (uintptr_t)walk->base)
        return _URC_NO_REASON;

    const size_t distance = (top - (uintptr_t)walk->base) / sizeof address - 1;
    walk->learns =
        walk->learns && distance > UNKNOWN && distance < LAST && walk->base[distance] == address;
    if (walk->learns)
        learn(walk->key, distance);
    walk->key = hash_add(walk->key, address);
    walk->addresses[walk->count++] = address;
    return walk->count == NATIVE_MOST_FRAMES || address - end_start < end_bytes ? _URC_END_OF_STACK
                                                                                : _URC_NO_REASON;
}

__attribute__((noinline)) size_t native_stack(uintptr_t addresses[NATIVE_MOST_FRAMES],
                                              uint64_t unloads)
{
    const uintptr_t *base = __builtin_frame_address(0);
    const uint64_t first_key = hash_add(hash_add(0, unloads), (uintptr_t)base);
    uint64_t key = first_key;
    for (size_t count = 0, distance; (distance = recall(key)) != UNKNOWN; count++) {
        if (distance == LAST)
            return count;
        if (count == NATIVE_MOST_FRAMES)
            break;
        addresses[count] = base[distance];
        key = hash_add(key, addresses[count]);
    }

    struct walk walk = {base, addresses, .key = first_key, .learns = true};
    _Unwind_Backtrace(visit, &walk);
    if (walk.learns)
        learn(walk.key, LAST);
    return walk.count;
}
