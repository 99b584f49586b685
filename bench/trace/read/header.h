/* The header of a GPU trace that nsys or nvprof has written as text, and its rows' cells through
 * it. The columns vary by version, so they are found by name. */
#pragma once

#include "trace/read/csv.h"

enum field {
    FIELD_NAME,
    FIELD_BYTES,
    REQUIRED_FIELDS,
    FIELD_START = REQUIRED_FIELDS,
    FIELD_DURATION,
    FIELD_THROUGHPUT,
    FIELD_SOURCE,
    FIELD_DESTINATION,
    FIELD_DEVICE,
    FIELDS,
};

struct header {
    char separator;
    size_t width;
    bool
        nvprof; /* whose units are in the next row; those of nsys are in the header: "Bytes (MB)" */
    bool has[FIELDS];
    size_t cell[FIELDS];
    double scale[FIELDS]; /* to bytes, nanoseconds, or bytes a second */
};

const char *field_name(enum field field);

/* The first required field that the cells do not name; REQUIRED_FIELDS if they are a header. */
enum field header_lacks(const struct csv *csv);

bool header_read(struct header *header, const struct csv *csv, char separator, struct error *error);
bool header_read_units(struct header *header, const struct csv *csv, struct error *error);

/* Empty, or NaN, where the row has nothing. A number is scaled, and not rounded. */
const char *header_text(const struct header *header, const struct csv *csv, enum field field);
bool header_number(const struct header *header, const struct csv *csv, enum field field,
                   double *number, struct error *error);
