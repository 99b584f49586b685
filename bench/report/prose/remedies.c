#include "report/prose/remedies.h"

#include "base/memory.h"
#include "base/text.h"

/* What may be true of a site. */
enum {
    UP = 1 << 0,
    DOWN = 1 << 1,
    PAGEABLE = 1 << 2,
    PINNED = 1 << 3,
    BLOCKING = 1 << 4,
    LOOP = 1 << 5,    /* a call for each piece, and not a batch or a graph */
    SEVERAL = 1 << 6, /* pieces in a burst */
    SMALL = 1 << 7,   /* so that the driver takes a pageable upload without waiting */
    TOUCHING = 1 << 8,
    PLAIN = 1 << 9, /* copies of ranges, which are neither boxes nor scalars */
    SCALARS = 1 << 10,
    DECISIONS = 1 << 11,
    AGAIN = 1 << 12,    /* what is allocated is freed and allocated again */
    IMPLICIT = 1 << 13, /* no other row applies to it */
};

/* Where the driver stops taking a pageable upload at once, less a margin for sizes that vary. */
enum { SMALL_BYTES = 32 * KIB };

#define BEFORE_REUSE "before the host reads or reuses the buffers"
#define EVENT_BEFORE_REFILL                                                                        \
    "After the copies, record a `torch.cuda.Event` on their stream, and call its `synchronize()` " \
    "before you write to those tensors again"
#define ASYNC_FORM "the call's `Async` form, such as `cudaMemcpyAsync`,"
#define NO_OVERLAP ". No piece may overlap another's destination"
#define C_EVENT_BEFORE_REFILL                                                                      \
    "Record an event after the copies, and call `cudaEventSynchronize` before you write to or "    \
    "free those buffers"
#define WAIT_BEFORE_READ                                                                           \
    "then call `torch.cuda.current_stream(device).synchronize()` once, before you read any of "    \
    "them"
#define FREE_WAITED                                                                                \
    "`cudaFree` and `cudaFreeHost` also wait for the GPU: without them, call "                     \
    "`cudaStreamSynchronize` "                                                                     \
    "before the host or another stream uses a buffer again"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in reading order */
static const struct row_of_remedies {
    const char *suite, *strategy;
    enum effect effect;
    unsigned needs, excludes;
    const char *c, *pytorch, *python; /* null where there is no ready way */
} rows[] = {
    {"copy", "merged", EFFECT_ONE_CALL, SCALARS, 0,
     .c = "Unless the host needs each value at once, have the kernels write them into one device "
          "array, and read that with one `cudaMemcpy` after the loop",
     .pytorch = "Unless the loop acts on each value, append `value.detach()` to a list instead of "
                "reading it (a `clone()`, if it changes later), and read them all after the loop "
                "with `torch.stack(values).tolist()`",
     .python = "Unless the loop acts on each value, write them into one array on the GPU, and read "
               "that once after the loop"},
    {"copy", "merged", EFFECT_ONE_CALL, DECISIONS, 0,
     .pytorch = "This operator waits for the GPU to learn a value or a size. Where a mask or "
                "`torch.where` gives the same result, use that, which does not wait"},

    {"copy", "split", EFFECT_ASYNC, UP | PAGEABLE | BLOCKING | SMALL | LOOP, 0,
     .c = "Use " ASYNC_FORM " on the stream that uses the data, with no wait after it. A pageable "
          "buffer can be reused as soon as the call returns",
     .pytorch =
         "Pass `non_blocking=True` to `.to` or `copy_`; `torch.tensor` must make its tensor on the "
         "CPU for that. A pageable tensor is read before the call returns, so this needs no wait"},
    {"copy", "split", EFFECT_ASYNC, UP | PAGEABLE | BLOCKING | SMALL | LOOP | IMPLICIT, 0,
     .pytorch = "This operator uploads a list or a CPU tensor, and waits for that. Give it one "
                "that is on the GPU, from `torch.as_tensor(values).to(device, non_blocking=True)`"},
    {"copy", "split", EFFECT_ASYNC, UP | PINNED | BLOCKING | LOOP, 0,
     .c = "Use " ASYNC_FORM " on the stream that uses the data. " C_EVENT_BEFORE_REFILL,
     .pytorch = "Pass `non_blocking=True`. " EVENT_BEFORE_REFILL},
    {"copy", "split", EFFECT_FASTER, DOWN | PINNED | BLOCKING | SEVERAL | LOOP | PLAIN, 0,
     .c = "Call `cudaMemcpyAsync` for each piece, and `cudaStreamSynchronize` once, " BEFORE_REUSE,
     .pytorch = "Pass `non_blocking=True` to each copy, " WAIT_BEFORE_READ},
    {"copy", "merged", EFFECT_ONE_CALL, TOUCHING | SEVERAL | LOOP | PLAIN, 0,
     .c = "The pieces are contiguous in both source and destination: copy them all with one call"},

    {"copy", "register-split", EFFECT_ASYNC, UP | PAGEABLE | LOOP, 0,
     .c = "Allocate the host's buffers once, with `cudaMallocHost`, and use " ASYNC_FORM
          " on the stream that uses the data. " C_EVENT_BEFORE_REFILL,
     .pytorch = "Pin the tensors where they are made, outside the loop or with "
                "`DataLoader(pin_memory=True)`, and pass `non_blocking=True`. " EVENT_BEFORE_REFILL,
     .python = "Allocate the host's arrays once, in pinned memory (`cupyx.empty_pinned` in CuPy), "
               "and synchronize the stream before you write to them again"},
    {"copy", "register-split", EFFECT_FASTER, DOWN | PAGEABLE | LOOP, SCALARS | DECISIONS,
     .c = "Allocate the host's buffers once, with `cudaMallocHost`, use " ASYNC_FORM
          " and call `cudaStreamSynchronize` once, " BEFORE_REUSE,
     .pytorch = "Copy with `.to(\"cpu\", non_blocking=True)`, which gives pinned "
                "tensors, " WAIT_BEFORE_READ,
     .python = "Copy into arrays that are allocated once, in pinned memory (`cupyx.empty_pinned` "
               "in CuPy), and synchronize the stream before you read them"},

    /* The limits are those that keep driver 580 from crashing, as in the strategy. */
    {"copy", "batch", EFFECT_ONE_CALL, SEVERAL | LOOP | PLAIN, PAGEABLE,
     .c =
         "Replace the loop with `cudaMemcpyBatchAsync` on a stream of your own, with at most 1,024 "
         "pieces a call, and at most 3 MiB of pieces under 24 KiB. Call "
         "`cudaStreamSynchronize` " BEFORE_REUSE ", or another stream does" NO_OVERLAP},
    {"copy", "auto", EFFECT_ONE_CALL, PLAIN | BLOCKING, 0,
     .c = "Put the copies in a list, pass it to `gpucopy_pieces` from the gpucopy library, and "
          "call `cudaStreamSynchronize` " BEFORE_REUSE NO_OVERLAP,
     .pytorch =
         "Move them in one call: `gpucopy.to(tensors, device)` in place of `.to` or `.cpu`, or "
         "`gpucopy.copy(destinations, sources)` in place of `copy_`. Both have finished when they "
         "return",
     .python = "Copy them in one call, `gpucopy.copy(destinations, sources)`, which has finished "
               "when it returns"},
    {"copy", "auto", EFFECT_ONE_CALL, PLAIN, BLOCKING,
     .c = "Put the copies in a list and pass it to `gpucopy_pieces` from the gpucopy library, on "
          "the same stream. Call `cudaStreamSynchronize` " BEFORE_REUSE NO_OVERLAP,
     .pytorch = "Move them in one call: `gpucopy.copy(destinations, sources, non_blocking=True)` "
                "in place of "
                "`copy_`, or `gpucopy.to(tensors, device, non_blocking=True)` in place of `.to`. "
                "Synchronize before the host reads or writes those tensors",
     .python = "Copy them in one call, `gpucopy.copy(destinations, sources)`"},

    {"alloc", NULL, EFFECT_ASYNC, AGAIN, 0,
     .c = "Allocate the buffers once, before the loop and at their largest size, and free them "
          "after it. " FREE_WAITED,
     .pytorch = "Let PyTorch keep the memory that it will need again: remove the call of "
                "`torch.cuda.empty_cache()` or, if there is none, unset "
                "`PYTORCH_NO_CUDA_MEMORY_CACHING`. Other processes can then no longer use it",
     .python =
         "Do not empty the memory pool here (`free_all_blocks` in CuPy), or allocate the arrays "
         "once and reuse them"},
    {"alloc", "pool", EFFECT_ASYNC, AGAIN, PINNED,
     .c = "Call `cudaMallocAsync` and `cudaFreeAsync` on the stream that uses the buffer. At "
          "start-up, set `cudaMemPoolAttrReleaseThreshold` of the default pool to "
          "`UINT64_MAX`. " FREE_WAITED},
    {"alloc", "single", EFFECT_FASTER, SEVERAL, 0,
     .c = "Make one allocation for them all, place the buffers in it at multiples of 256 bytes, "
          "and free only that allocation"},
    {"alloc", "register", EFFECT_FASTER, PINNED, 0,
     .c = "Get the memory from `mmap`, touch its pages on all threads, and pin it with "
          "`cudaHostRegister`. Call `cudaHostUnregister` before `munmap`"},
    {"alloc", "register-huge", EFFECT_FASTER, PINNED, 0,
     .c =
         "Get the memory from `mmap`, aligned to 2 MiB, call `madvise` with `MADV_HUGEPAGE`, touch "
         "its pages on all threads, and pin it with `cudaHostRegister`. Call `cudaHostUnregister` "
         "before `munmap`"},

    {"managed", "explicit-pinned", EFFECT_FASTER, 0, 0,
     .c = "Keep the data in `cudaMallocHost` and `cudaMalloc` buffers, copy it with "
          "`cudaMemcpyAsync`, and call `cudaStreamSynchronize` " BEFORE_REUSE,
     .pytorch = "Use ordinary tensors in place of managed memory, and move them with `.to`",
     .python = "Use ordinary device arrays in place of managed memory, and copy them yourself"},
};

static bool is_set_to(const struct result_case *c, const char *name, const char *word)
{
    const struct setting *setting = case_param(c, name);
    return setting && setting->text && text_equal(setting->text, word);
}

static unsigned facts_of(const struct situation *s)
{
    const struct result_case *c = s->c;
    const bool blocking = text_equal(s->baseline, "split-sync");
    const bool up = !is_set_to(c, "from", "device"), down = !is_set_to(c, "to", "device");
    const char *host = case_param(c, "memory") ? "memory" : up ? "from" : "to";
    return (up ? UP : 0) | (down ? DOWN : 0) | (is_set_to(c, host, "pageable") ? PAGEABLE : 0) |
           (is_set_to(c, host, "pinned") ? PINNED : 0) | (blocking ? BLOCKING : 0) |
           (blocking || text_equal(s->baseline, "split") ? LOOP : 0) |
           (s->burst_pieces < 2 ? 0 : SEVERAL) |
           (s->piece_bytes > SMALL_BYTES || s->host_assumed ? 0 : SMALL) |
           (s->pattern == PATTERN_IMPLICIT ? IMPLICIT : 0) |
           (is_set_to(c, "from_layout", "contiguous") && is_set_to(c, "to_layout", "contiguous")
                ? TOUCHING
                : 0) |
           (s->pattern == PATTERN_COPIES ? PLAIN : 0) |
           (s->pattern == PATTERN_SCALARS ? SCALARS : 0) |
           (s->pattern == PATTERN_DECISIONS ? DECISIONS : 0) |
           (s->pattern == PATTERN_REALLOCATIONS ? AGAIN : 0);
}

struct remedy *remedies_for(const struct situation *situation, size_t *count)
{
    const struct result_case *c = situation->c;
    struct remedy *remedies = memory_new(COUNT_OF(rows), sizeof *remedies);
    *count = 0;
    const unsigned facts = facts_of(situation);
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        const char *const texts[LANGUAGES] = {[LANGUAGE_C] = row->c,
                                              [LANGUAGE_PYTHON] = row->python,
                                              [LANGUAGE_PYTORCH] = row->pytorch};
        if (text_equal(row->suite, c->suite) && (facts & row->needs) == row->needs &&
            !(facts & row->excludes) && !(facts & IMPLICIT & ~row->needs) &&
            texts[situation->language] &&
            !(row->strategy && text_equal(row->strategy, situation->baseline)))
            remedies[(*count)++] =
                (struct remedy){row->strategy, row->effect, texts[situation->language]};
    }
    return remedies;
}

struct names remedies_strategies(const char *suite)
{
    struct names names = {0};
    FOR_EACH (row, rows, COUNT_OF(rows))
        if (row->strategy && text_equal(row->suite, suite))
            names_add(&names, row->strategy);
    return names;
}
