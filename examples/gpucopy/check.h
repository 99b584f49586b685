/* The examples stop at the first error. */
#pragma once

#include <gpucopy.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static inline void check(cudaError_t status, const char *call)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        exit(1);
    }
}
