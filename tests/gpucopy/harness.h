/* What the library's tests share. Most run unchanged on the emulated device and on a GPU, where
 * there may be no test framework. */
#pragma once

#include "base/memory.h"
#include "tests/gpucopy/user_kernels.h"

#include <gpucopy.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef EMULATED
#include "tests/emulator/emulator.h"
#define SIZED(emulated, real) (emulated)
#else
#define SIZED(emulated, real) (real)
#endif

#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, ""))
#define EXPECT_STATUS(call, expected) expect_status(__FILE__, __LINE__, #call, call, expected)
#define OK(call) expect_status(__FILE__, __LINE__, #call, call, cudaSuccess)

_Noreturn void fail(const char *file, int line, const char *what, const char *detail);
void expect_status(const char *file, int line, const char *call, cudaError_t status,
                   cudaError_t expected);

/* Says what the thread is doing, for the message of a failure. */
__attribute__((format(printf, 1, 2))) void describe(const char *format, ...);

struct test {
    const char *name;
    void (*run)(void);
};
#define TEST(name) #name, name

/* Runs those named as arguments, or all. Returns 77 if there is no device. */
int run_tests(const struct test *tests, size_t count, int argc, char **argv);

/* Each thread has its own sequence. */
void seed(uint64_t number);
size_t below(size_t limit);

/* Up to `most`, with every order of magnitude as likely, and sometimes 0. */
size_t any_size(size_t most);

void shuffle(size_t *numbers, size_t count);

extern const struct gpucopy_route up, down, within_device, pageable_up, pageable_down;

/* Tuning text with which even the shortest call takes two hops, if its shape allows. */
#define EAGER_TWO_HOPS                                                                             \
    "two_hops_bytes=1 forked_bytes=1 two_hops_piece_bytes=1 "                                      \
    "first_slice_pieces=16 long_wait_us=4000000000"

/* The same for sharing a gentle call. Of pieces of 64 bytes, the engine then takes the last
 * quarter. In a download, a lead kernel takes the first half. */
#define EAGER_SHARING                                                                              \
    " forked_bytes=1 least_shared_bytes=1 least_lead_bytes=1 pause_bytes=64 queueing_bytes=256"

struct gpucopy *new_copier(struct gpucopy_options options);
cudaStream_t new_stream(void);

/* Memory of any kind, with a model on the host of what it should hold. */
struct buffer {
    enum gpucopy_memory memory;
    char *start, *model;
    size_t bytes;
};

/* It holds random bytes. */
struct buffer new_buffer(enum gpucopy_memory memory, size_t bytes);
void free_buffer(struct buffer buffer);

/* Makes the buffer hold its model, or expects that it does. No copy may be in flight. */
void write_buffer(struct buffer buffer);
void expect_buffer(struct buffer buffer);

/* Does in the models what a copy does in the buffers. */
void model_copy(struct buffer to, struct buffer from, struct gpucopy_piece piece);

/* Fills the list with pieces of up to `largest` bytes and models them. Their destinations lie in
 * the given range of `to`, some touching and some with gaps. Returns how many fitted. */
size_t random_pieces(struct gpucopy_piece *pieces, size_t most, size_t largest, struct buffer to,
                     size_t start, size_t end, struct buffer from);

/* The same with equal pieces that fill `to`, and take `from` in reverse order. */
void spread_out(struct gpucopy_piece *pieces, size_t count, struct buffer to, struct buffer from);
