#include "base/units.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(1) static struct label label_of(const char *format, ...)
{
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

struct label units_count(double count)
{
    if (isnan(count))
        return label_of("-");
    if (fabs(count) >= 1e21)
        return label_of("%.3g", count);

    const struct label digits = label_of("%.0f", fabs(count));
    struct label label = label_of("%s", count <= -0.5 ? "-" : "");
    char *end = label.text + strlen(label.text);
    for (const char *digit = digits.text; *digit; digit++) {
        if (digit != digits.text && strlen(digit) % 3 == 0)
            *end++ = ',';
        *end++ = *digit;
    }
    *end = '\0';
    return label;
}

struct label units_count_of(size_t count, const char *noun)
{
    return label_of("%s %s%s", units_count((double)count).text, noun, count == 1 ? "" : "s");
}

struct label units_number(double number)
{
    const double size = fabs(number);
    if (!(size < 99.95) || size == 0)
        return units_count(number);
    const int decimals = 2 - (int)floor(log10(size / 0.9995));
    return label_of("%.*f", decimals < 6 ? decimals : 6, number);
}

struct label units_time(double us)
{
    if (isnan(us))
        return label_of("-");
    if (fabs(us) < 0.9995)
        return label_of("%.0f ns", us * 1e3);
    if (fabs(us) < 999.5)
        return label_of("%s us", units_number(us).text);
    if (fabs(us) < 999.5e3)
        return label_of("%s ms", units_number(us / 1e3).text);
    return label_of("%s s", units_number(us / 1e6).text);
}

struct label units_bytes(double bytes)
{
    static const char *const binary_units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (isnan(bytes))
        return label_of("-");
    size_t unit = 0;
    for (; fabs(bytes) >= 1024 && unit + 1 < COUNT_OF(binary_units); unit++)
        bytes /= 1024;
    if (fabs(bytes) >= 99.95)
        return label_of("%s %s", units_count(bytes).text, binary_units[unit]);
    return label_of("%.3g %s", bytes, binary_units[unit]);
}

struct label units_exact_bytes(double bytes)
{
    static const struct {
        const char *name;
        double bytes, slack;
    } units[] = {{"GiB", 0x1p30, 16}, {"GB", 1e9, 0},     {"MiB", 0x1p20, 16},
                 {"MB", 1e6, 0},      {"KiB", 0x1p10, 0}, {"kB", 1e3, 0}};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const double whole = floor(bytes / units[i].bytes), rest = fmod(bytes, units[i].bytes);
        if (whole >= 1 && rest == 0)
            return label_of("%s %s", units_count(whole).text, units[i].name);
        if (whole >= 1 && rest <= units[i].slack)
            return label_of("%s %s + %.0f", units_count(whole).text, units[i].name, rest);
    }
    return isnan(bytes) ? label_of("-") : label_of("%s B", units_count(bytes).text);
}
