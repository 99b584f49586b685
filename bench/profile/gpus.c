#include "profile/gpus.h"

#include "base/text.h"

#include <stdio.h>

/* TRACE_MAX_DEVICES if none has it. */
static uint16_t find(const struct gpus *gpus, const char *uuid)
{
    uint16_t number = 0;
    while (number < TRACE_MAX_DEVICES && !text_equal(gpus->uuids[number], uuid))
        number++;
    return number;
}

static uint16_t number_of(struct gpus *gpus, const char *uuid, uint16_t own)
{
    uint16_t number = find(gpus, uuid);
    if (number == TRACE_MAX_DEVICES)
        number = *gpus->uuids[own] ? find(gpus, "") : own;
    if (number == TRACE_MAX_DEVICES)
        return own;
    snprintf(gpus->uuids[number], sizeof *gpus->uuids, "%s", uuid);
    return number;
}

void gpus_add(struct gpus *gpus, const struct records *records, uint16_t numbers[TRACE_MAX_DEVICES])
{
    for (size_t own = 0; own < TRACE_MAX_DEVICES; own++) {
        const char *uuid = records_text(records, RECORDED_FIRST_GPU + own);
        numbers[own] = *uuid ? number_of(gpus, uuid, (uint16_t)own) : (uint16_t)own;
    }
}
