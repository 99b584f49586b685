#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_require(bool holds, const char *cause)
{
    if (holds)
        return;
    fprintf(stderr, "finding: %s\n", cause);
    abort();
}

const char *fuzz_file(const void *bytes, size_t length)
{
    static char path[32];
    static int file = -1;
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    fuzz_require(ftruncate(file, 0) == 0 && pwrite(file, bytes, length, 0) == (ssize_t)length,
                 "the input cannot be written");
    return path;
}
