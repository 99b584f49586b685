#include "suites/common/pages.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static const size_t small_page = 4 * KIB, huge_page = 2 * MIB;

bool pages_pin(struct trial *t, struct pages *pages, size_t bytes, bool huge, int threads)
{
    if (!trial_device(t)->can_register)
        return trial_skip(t, "this device cannot register host memory");

    const size_t page = huge ? huge_page : small_page;
    bytes = size_round_up(bytes, page);
    const size_t mapped_bytes = bytes + page - small_page;
    char *mapping =
        mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return trial_fail(t, "mmap: %s", strerror(errno));
    char *host = mapping + (page - (uintptr_t)mapping % page) % page;
    *pages = (struct pages){host, mapping, mapped_bytes, false};

    /* Only advice: a kernel without huge pages gives small ones. */
    madvise(host, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);

    /* Or the driver faults the pages in, one after another. */
#pragma omp parallel for num_threads(threads) if (bytes > huge_page)
    for (size_t at = 0; at < bytes; at += small_page)
        host[at] = 0;

    CHECK(cudaHostRegister(host, bytes, cudaHostRegisterMapped));
    pages->registered = true;
    return true;
}

cudaError_t pages_release(void *resource)
{
    struct pages *pages = resource;
    const cudaError_t status = pages->registered ? cudaHostUnregister(pages->host) : cudaSuccess;
    if (pages->mapping)
        munmap(pages->mapping, pages->mapped_bytes);
    *pages = (struct pages){0};
    return status;
}
