/* The addresses that the emulated device gives out: one zone for each kind of memory.
 *
 * Page protection keeps the host out of device memory and reports touches of managed memory.
 * AddressSanitizer's poison marks every byte that is not allocated. */
#pragma once

#include "tests/emulator/core.h"

namespace emulator
{

enum class Zone { device, pinned, managed, pageable };

#ifndef EMULATOR_ZONE_GIB
#define EMULATOR_ZONE_GIB 256
#endif
constexpr size_t zone_bytes = EMULATOR_ZONE_GIB * GIB;
constexpr size_t large_page_bytes = 2 * MIB;

char *zone_start(Zone zone);
Zone zone_of(const void *address);

/* Poisoned addresses, `bytes` being a multiple of the large page. Null if there are none left. */
char *region_take(Zone zone, size_t bytes);
void region_give_back(char *start, size_t bytes);

/* Makes bytes usable, holding junk, and unusable again. */
void bytes_open(char *start, size_t bytes);
void bytes_close(const char *start, size_t bytes);
bool bytes_are_open(const char *start, size_t bytes);

/* The same bytes as the copy engine sees them, which no protection stops. */
char *unprotected(const char *address);

/* Lets kernels into device memory, or shuts the host out again. */
void device_zone_open(bool open);

/* Takes over SIGSEGV, which a test framework may have done since the last time. */
void watch_faults();

} // namespace emulator
