/* Quantities as people read them. A label is returned by value, so it can stand in a call:
 *     printf("%s\n", units_bytes(4096).text);
 * NaN is "-" in all of them. */
#pragma once

#include <stddef.h>

struct label {
    char text[48];
};

/* Three significant digits: "512 B", "4 KiB", "1.5 GiB". */
struct label units_bytes(double bytes);

/* A parameter's size, never rounded: "4 KiB", "1 MiB + 1", "400 MB", "3,001 B". */
struct label units_exact_bytes(double bytes);

/* Three significant digits: "850 ns", "38.6 us", "1.20 ms", "2.00 s". */
struct label units_time(double us);

/* A whole number with its thousands set apart: "65,536". */
struct label units_count(double count);

/* The same before a noun whose plural ends in s: "1 case", "65,536 cases". */
struct label units_count_of(size_t count, const char *noun);

/* Three significant digits and no exponent: "0.973", "12.0", "1,250". */
struct label units_number(double number);
