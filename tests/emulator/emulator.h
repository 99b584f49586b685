/* The emulated device as a test sees it: settings, injected failures and counters.
 *
 * The device refuses with an error what the driver refuses. Misuse that the driver would let pass
 * or crash on ends the program with a message and EMULATOR_EXIT_MISUSE, as do a sanitizer's report
 * and an object that is still alive at exit, unless the context was lost. It knows little more than
 * the calls that gpubench makes; any other is a link error.
 *
 * These mistakes give wrong bytes:
 *   - A missing wait, or a pinned buffer reused too early. Each stream's work is held back until
 *     something waits for that stream. cudaFree is no barrier, and non-blocking streams are not
 *     ordered with the legacy stream.
 *   - Relying on an idle blocking stream to wait for the legacy one. As with driver 580, a query or
 *     synchronization of that stream does not, and nor does a pinned upload of up to 24 KiB.
 *   - Depending on a kernel that lets the next one start early: the next one runs first.
 *   - Reading memory that was never written: fresh memory holds junk.
 *
 * These return an error:
 *   - A copy across two allocations, even adjacent ones; a bad pitch or direction; a batch on the
 *     legacy stream or with an empty copy; a page registered twice; an empty or oversized grid.
 *   - Querying or waiting for an event during a capture whose mode forbids it.
 *   - A kernel that touches pageable memory, or registered memory that the device has at another
 *     address. That also loses the context.
 *
 * These end the program:
 *   - An access to unallocated bytes, or a misaligned one.
 *   - The host touching device memory, or managed memory while a kernel may be running without
 *     concurrentManagedAccess.
 *   - A stale handle; stream-ordered memory used out of order; a wait for a stalled stream; a
 *     barrier under `launch` in place of `launch_together`; threads that wait in different places.
 *
 * It cannot see:
 *   - Speed, or most races: kernels run one at a time, and their threads in a fixed order.
 *     tests/gpu/test_sanitizer.sh runs racecheck on a GPU.
 *   - An overrun from one small block into a live one next to it.
 *   - With Clang, a plain load or store of a misaligned vector. GCC catches it.
 *   - Writes to host memory that are still under way when a kernel has ended.
 *   - Memory that a graph allocates.
 *   - The driver's grouping and read-ahead of managed pages: it moves exactly those touched.
 *
 * Free memory follows the driver's rules: blocks of up to 1 MiB are rounded to 512 bytes and share
 * 2 MiB pages, larger ones are rounded to 2 MiB, and a pool keeps up to its release threshold. */
#pragma once

#include <cuda_runtime_api.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EMULATOR_EXIT_MISUSE = 70 };

/* The variable GPUBENCH_EMULATOR_ plus a member's name in capitals gives its first value. */
struct emulator_device {
    size_t driver_version; /* the runtime's own; 0 is no driver, 11040 an old one */
    size_t device_count;   /* 1 */
    size_t free_bytes;     /* 8 GiB: what is free while nothing is allocated */
    size_t max_pitch;      /* 2^31 - 1 */
    size_t compute_major;  /* 9 */

    /* What the device supports: all 1, but for the last. */
    size_t memory_pools, virtual_memory, host_register;
    size_t registered_in_place;  /* registered memory has the same address on the device */
    size_t overlapping_launches; /* as on compute capability 9.0 */
    size_t discard;              /* of managed pages, where the toolkit has the call */
    size_t managed_memory, concurrent_managed_access, pageable_memory_access;

    size_t host_page_tables, integrated; /* 0; they change only what the device says of itself */
};

/* Change them while no other thread calls CUDA. */
struct emulator_device *emulator_settings(void);

enum emulator_failure {
    EMULATOR_PLAIN,  /* cudaErrorOperatingSystem, once */
    EMULATOR_STICKY, /* cudaErrorLaunchFailure, from then on: the context is lost */
};

/* Fails the n-th call from now, counted from 1; 0 fails none. A call that releases or waits still
 * does so. The last error, the capture mode, the errors' texts and the versions neither count
 * nor fail. GPUBENCH_EMULATOR_FAIL_CALL=n and GPUBENCH_EMULATOR_FAIL_STICKY=1 do the same. */
void emulator_fail_call(size_t n, enum emulator_failure failure);

/* The name of the call that was made to fail, or null if it has not come yet. */
const char *emulator_failed_call(void);

/* Holds the stream up, as a kernel would that waits for the host, until emulator_resume frees all
 * streams. A wait for it meanwhile ends the program. */
void emulator_stall(cudaStream_t stream);
void emulator_resume(void);

/* Moves the stream to a green context. */
void emulator_make_green(cudaStream_t stream);

enum emulator_object {
    EMULATOR_DEVICE_BLOCK, /* those from a pool too */
    EMULATOR_PINNED_BLOCK,
    EMULATOR_MANAGED_BLOCK,
    EMULATOR_REGISTRATION,
    EMULATOR_ADDRESS_RANGE,
    EMULATOR_PHYSICAL_BLOCK,
    EMULATOR_MAPPING,
    EMULATOR_POOL,
    EMULATOR_STREAM,
    EMULATOR_EVENT,
    EMULATOR_GRAPH,
    EMULATOR_GRAPH_EXEC,
    EMULATOR_OBJECT_KINDS
};

struct emulator_migrations {
    size_t by_fault, by_prefetch; /* in the host's pages */
};

struct emulator_counts {
    size_t calls, launches, overlapping_launches;
    size_t plain_work; /* queued on streams of the default priority and the primary context */
    size_t alive[EMULATOR_OBJECT_KINDS];
    size_t pinned_bytes, peak_pinned_bytes; /* allocated or registered */
    size_t managed_allocations;             /* ever asked for */
    size_t system_launches;                 /* of kernels that touched pageable memory */
    size_t ticked_ns;                       /* on the clock that gpucopy's kernels wait for */
    struct emulator_migrations to_device, to_host;
};

/* Since the last reset. */
struct emulator_counts emulator_counters(void);

/* Objects of all kinds. */
size_t emulator_alive(void);

struct emulator_pages {
    size_t untouched, host, device, both; /* pages */
    size_t write_protected;               /* of those: advised read-mostly, and not written since */
};

/* Where the pages under a range of managed memory live. */
struct emulator_pages emulator_residency(const void *start, size_t bytes);

/* Drops every object and all held work, and puts settings and counters back as they began. */
void emulator_reset(void);

#ifdef __cplusplus
}
#endif
