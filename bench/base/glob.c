#include "base/glob.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool glob_matches(const char *glob, const char *text, int flags)
{
    if (fnmatch(glob, text, flags) == 0)
        return true;
    if (!strpbrk(glob, "[\\"))
        return false;
    char *escaped = memory_new(2 * strlen(glob) + 1, 1);
    for (char *end = escaped; *glob; *end++ = *glob++)
        if (*glob == '[' || *glob == '\\')
            *end++ = '\\';
    const bool matches = fnmatch(escaped, text, flags) == 0;
    free(escaped);
    return matches;
}
