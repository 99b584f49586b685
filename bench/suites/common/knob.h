#pragma once
#include <stdlib.h>
#define KNOB(n, d)                                                                                 \
    __extension__({                                                                                \
        static long v_ = -1;                                                                       \
        if (v_ < 0)                                                                                \
            v_ = getenv(n) ? atol(getenv(n)) : (long)(d);                                          \
        (size_t) v_;                                                                               \
    })
