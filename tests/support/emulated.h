/* What the tests of the emulated device share. They leave their objects to the next reset. */
#pragma once

#include "base/memory.h"
#include "tests/emulator/emulator.h"
#include "tests/support/probes.h"
#include "tests/support/unit.h"

#define EMULATED_TEST(name) cmocka_unit_test_teardown(name, emulated_reset)
int emulated_reset(void **state);

#define assert_ok(call) assert_int_equal(call, 0)

/* The call gives this error, and leaves it for cudaGetLastError. */
#define assert_refused(call, error)                                                                \
    do {                                                                                           \
        assert_int_equal(call, error);                                                             \
        assert_int_equal(cudaGetLastError(), error);                                               \
    } while (0)

/* Runs the function in a child process, which must be stopped with this in its message. */
void assert_stopped(void (*misuse)(void), const char *message);

unsigned *new_device(size_t bytes);
unsigned *new_pinned(size_t bytes); /* zeroed */
cudaStream_t new_stream(unsigned flags);
cudaEvent_t new_event(void);

/* Queues a copy of one number. */
void copy_number(unsigned *to, const unsigned *from, cudaStream_t stream);

/* A number in device memory, as the legacy stream sees it. */
unsigned read_number(const unsigned *device);
