/* Tells a result from a trace, reading no more of the file than that takes. */
#pragma once

enum file_kind { FILE_UNKNOWN, FILE_RESULT, FILE_TRACE };

/* Whatever is no JSON object can only be a trace. A pipe is unknown, since it can be read only
 * once. */
enum file_kind file_kind_of(const char *path);
