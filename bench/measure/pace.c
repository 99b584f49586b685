#include "measure/pace.h"

#include "analysis/stats.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

static const double pause_us = 20e3;

/* Bookkeeping much like a driver's: keys enter a table and leave it. Results of different releases
 * are compared by this loop's time, so its work must not change. */
static void keep_books(uint64_t seed)
{
    enum { SLOTS = 1024, KEYS = SLOTS / 2, LAPS = 8 };
    static volatile uint32_t table[SLOTS];
    for (uint64_t lap = 0; lap < LAPS; lap++) {
        for (uint64_t i = 0; i < KEYS; i++) {
            const uint64_t key = random_at(seed, lap * KEYS + i);
            size_t slot = key % SLOTS;
            while (table[slot])
                slot = (slot + 1) % SLOTS;
            table[slot] = (uint32_t)(key >> 32) | 1;
        }
        for (size_t slot = 0; slot < SLOTS; slot++)
            table[slot] = 0;
    }
}

void pace_sample(struct pace *pace)
{
    const double began_us = clock_us();
    if (began_us < pace->next_us)
        return;
    keep_books(pace->count);
    const double us = clock_us() - began_us;
    pace->us = memory_extend(pace->us, pace->count, sizeof *pace->us);
    pace->us[pace->count++] = us;
    pace->next_us = began_us + pause_us;
}

double pace_us(const struct pace *pace)
{
    return stats_median(pace->us, pace->count);
}

void pace_free(struct pace *pace)
{
    free(pace->us);
    *pace = (struct pace){0};
}
