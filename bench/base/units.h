/* Quantities as people read them. A label is returned by value, so it can stand in a call:
 *     printf("%s\n", units_bytes(4096).text); */
#pragma once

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

/* Three significant digits and no exponent: "0.973", "12.0", "1,250". NaN is "-" in all of these.
 */
struct label units_number(double number);
